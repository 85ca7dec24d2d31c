#include "import/import.h"

namespace rp {

Status import_model(Bytes /*bytes*/, Module& /*module*/) { return unsupported("this library reads no model format"); }

}  // namespace rp
