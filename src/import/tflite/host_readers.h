// The readers of control flow, state, random numbers, text, audio and TensorFlow's operators.
#pragma once

#include "import/tflite/operator_reader.h"
#include "ops/random.h"

namespace rp::tflite {

Status read_while(OperatorReader& r, OptionsType type);
Status read_if(OperatorReader& r);
Status read_case(OperatorReader& r);
Status read_call_once(OperatorReader& r);
Status read_composite(OperatorReader& r);
Status read_variable_handle(OperatorReader& r);
Status read_table_handle(OperatorReader& r);
Status read_table_size(OperatorReader& r);
Status read_random(OperatorReader& r, ops::Random::Distribution distribution);
Status read_multinomial(OperatorReader& r);
Status read_skip_gram(OperatorReader& r);
Status read_lsh_projection(OperatorReader& r);
Status read_spectrogram(OperatorReader& r);
Status read_mfcc(OperatorReader& r);
Status read_flex(OperatorReader& r);

}  // namespace rp::tflite
