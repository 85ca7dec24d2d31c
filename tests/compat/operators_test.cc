// scale.tflite is NEG, then a custom operator "Scale" with the byte 3 as its options, then NEG.
#include "support.h"
#include "tensorflow/lite/c/builtin_op_data.h"
#include "tensorflow/lite/c/c_api_opaque.h"
#include "tensorflow/lite/kernels/kernel_util.h"
#include "tensorflow/lite/string_util.h"

namespace {

int live_kernels = 0;

TfLiteStatus like_input(TfLiteContext* context, TfLiteNode* node) {
  const TfLiteTensor* input = nullptr;
  TF_LITE_ENSURE_OK(context, tflite::GetInputSafe(context, node, 0, &input));
  TF_LITE_ENSURE_MSG(context, tflite::NumElements(input) < 10, "too long to scale");
  return context->ResizeTensor(context, tflite::GetOutput(context, node, 0), TfLiteIntArrayCopy(input->dims));
}

TfLiteRegistration scale_kernel() {
  return {
      .init = [](TfLiteContext*, const char* options, size_t) -> void* { return ++live_kernels, new float(*options); },
      .free = [](TfLiteContext*, void* factor) { --live_kernels, delete static_cast<float*>(factor); },
      .prepare = &like_input,
      .invoke =
          [](TfLiteContext* context, TfLiteNode* node) {
            const TfLiteTensor& input = context->tensors[node->inputs->data[0]];
            float* output = context->tensors[node->outputs->data[0]].data.f;
            for (int i = 0; i < tflite::NumElements(&input); ++i)
              output[i] = input.data.f[i] * *static_cast<float*>(node->user_data);
            return kTfLiteOk;
          }};
}

}  // namespace

TEST(Operators, RunThroughARegistration) {
  {
    Session s("scale.tflite");
    const TfLiteRegistration kernel = scale_kernel();
    TfLiteInterpreterOptionsAddCustomOp(s.options, "Scale", &kernel, 1, 1);
    ASSERT_TRUE(s.create());
    ASSERT_EQ(s.resize({3}), kTfLiteOk);
    ASSERT_EQ(s.allocate(), kTfLiteOk) << s.errors;
    EXPECT_EQ(TfLiteTensorDim(s.output(), 0), 3) << "shapes pass the operator before a run";
    EXPECT_EQ(s.run({1, 2, 3}), (Floats{3, 6, 9}));
    ASSERT_EQ(s.resize({10}), kTfLiteOk);
    EXPECT_EQ(s.allocate(), kTfLiteError);
    EXPECT_NE(s.errors.find("too long to scale"), s.errors.npos);
    EXPECT_TRUE(s.said("Node number 1 (Scale) failed to prepare."));
    ASSERT_EQ(s.resize({1}), kTfLiteOk);
    ASSERT_EQ(s.allocate(), kTfLiteOk);
    EXPECT_EQ(s.run({2}), Floats{6});
    EXPECT_EQ(live_kernels, 1);
  }
  EXPECT_EQ(live_kernels, 0);
}

TEST(Operators, RunThroughAnOperatorWithADynamicOutput) {
  float factor = 10;
  TfLiteOperator* op = TfLiteOperatorCreate(kTfLiteBuiltinCustom, "Scale", 1, &factor);
  TfLiteOperatorSetPrepare(op, [](TfLiteOpaqueContext* context, TfLiteOpaqueNode* node) {
    TfLiteOpaqueTensorSetAllocationTypeToDynamic(TfLiteOpaqueNodeGetOutput(context, node, 0));
    return kTfLiteOk;
  });
  // Keeps what is negative, scaled.
  TfLiteOperatorSetInvokeWithData(op, [](void* data, TfLiteOpaqueContext* context, TfLiteOpaqueNode* node) {
    const TfLiteOpaqueTensor* input = TfLiteOpaqueNodeGetInput(context, node, 0);
    Floats kept;
    for (int i = 0; i < TfLiteOpaqueTensorDim(input, 0); ++i) {
      const float value = static_cast<const float*>(TfLiteOpaqueTensorData(input))[i];
      if (value < 0) kept.push_back(value * *static_cast<float*>(data));
    }
    TfLiteIntArray* dims = TfLiteIntArrayCreate(1);
    dims->data[0] = static_cast<int>(kept.size());
    TfLiteOpaqueTensor* output = TfLiteOpaqueNodeGetOutput(context, node, 0);
    TF_LITE_ENSURE_STATUS(TfLiteOpaqueContextResizeTensor(context, output, dims));
    return TfLiteOpaqueTensorCopyFromBuffer(output, kept.data(), kept.size() * sizeof(float));
  });
  {
    Session s("scale.tflite");
    TfLiteInterpreterOptionsAddOperator(s.options, op);
    ASSERT_TRUE(s.create());
    ASSERT_EQ(s.resize({3}), kTfLiteOk);
    ASSERT_EQ(s.allocate(), kTfLiteOk) << s.errors;
    EXPECT_EQ(s.run({1, -2, -3}), Floats{10});
    EXPECT_EQ(s.run({1, -2, 3}), (Floats{10, 30}));
  }
  TfLiteOperatorDelete(op);
}

TEST(Operators, ComeFromAResolver) {
  Session s("scale.tflite");
  TfLiteRegistration kernel = scale_kernel();
  const auto find = [](void* found, const char*, int) { return static_cast<const TfLiteRegistration*>(found); };
  TfLiteInterpreterOptionsSetOpResolver(s.options, nullptr, find, &kernel);
  ASSERT_TRUE(s.start()) << s.errors;
  EXPECT_EQ(s.run({2}), Floats{6});
  TfLiteModel* model = TfLiteModelCreateFromFile("scale.tflite");
  EXPECT_EQ(TfLiteInterpreterCreateWithSelectedOps(model, s.options), nullptr);
  EXPECT_TRUE(s.said("Didn't find op for builtin opcode 'NEG'"));
  TfLiteModelDelete(model);
}

TEST(Operators, ReplaceABuiltin) {
  Session s("affine.tflite");
  const TfLiteRegistration sevens{
      .prepare = &like_input, .invoke = [](TfLiteContext* context, TfLiteNode* node) {
        TF_LITE_ENSURE_EQ(context, static_cast<TfLiteAddParams*>(node->builtin_data)->activation, kTfLiteActNone);
        TF_LITE_ENSURE(context, tflite::IsConstantTensor(tflite::GetInput(context, node, 1)));
        std::fill_n(tflite::GetTensorData<float>(tflite::GetOutput(context, node, 0)), 4, 7);
        return kTfLiteOk;
      }};
  TfLiteInterpreterOptionsAddBuiltinOp(s.options, kTfLiteBuiltinAdd, &sevens, 1, 4);
  ASSERT_TRUE(s.start()) << s.errors;
  EXPECT_EQ(s.run({0, 1, 2, 3}), Floats(4, 14)) << s.errors;
}

TEST(Operators, HaveTemporariesAndStrings) {
  // Reverses the first string, by way of a temporary.
  const TfLiteRegistration reverse{
      .prepare =
          [](TfLiteContext* context, TfLiteNode* node) {
            TfLiteIntArrayFree(node->temporaries);
            node->temporaries = TfLiteIntArrayCreate(1);
            TF_LITE_ENSURE_STATUS(context->AddTensors(context, 1, node->temporaries->data));
            TfLiteTensor* scratch = tflite::GetTemporary(context, node, 0);
            scratch->type = kTfLiteInt8;
            scratch->allocation_type = kTfLiteArenaRw;
            const int room = 100;
            return context->ResizeTensorExplicit(context, scratch, 1, &room);
          },
      .invoke =
          [](TfLiteContext* context, TfLiteNode* node) {
            const tflite::StringRef word = tflite::GetString(tflite::GetInput(context, node, 0), 0);
            char* scratch = tflite::GetTemporary(context, node, 0)->data.raw;
            std::reverse_copy(word.str, word.str + word.len, scratch);
            tflite::DynamicBuffer result;
            result.AddString(scratch, word.len);
            result.WriteToTensorAsVector(tflite::GetOutput(context, node, 0));
            return kTfLiteOk;
          }};
  Session s("strings.tflite");
  TfLiteInterpreterOptionsAddBuiltinOp(s.options, kTfLiteBuiltinReshape, &reverse, 1, 1);
  ASSERT_TRUE(s.start()) << s.errors;
  TfLiteOpaqueTensorWriteString(reinterpret_cast<TfLiteOpaqueTensor*>(s.input()), "redpoll", 7);
  ASSERT_EQ(s.invoke(), kTfLiteOk) << s.errors;
  EXPECT_EQ(std::string(tflite::GetString(s.output(), 0).str, 7), "llopder");
}
