#include "inspect/page.h"

namespace cli {

std::string make_page(const Json& model, const Json& bench) {
  constexpr std::string_view kPlaceholder = "{data}";
  std::string page =
#include "page.inc"
      ;
  // Without a '<', no name can end the element that holds it.
  std::string data;
  const Json both = Json::object({{"model", model}, {"bench", bench}});
  for (const char c : both.text()) data += c == '<' ? "\\u003c" : std::string(1, c);
  return page.replace(page.find(kPlaceholder), kPlaceholder.size(), data);
}

}  // namespace cli
