#include <atomic>
#include <cstring>
#include <thread>

#include "support.h"

TEST(Interpreter, RunsAndResizes) {
  Session s("affine.tflite");
  ASSERT_TRUE(s.create());
  TfLiteTensor* input = s.input();
  EXPECT_STREQ(TfLiteTensorName(input), "x");
  EXPECT_EQ(input->dims_signature->data[0], -1);
  EXPECT_EQ(s.invoke(), kTfLiteError);
  EXPECT_TRUE(s.said("Invoke called on model that is not ready."));
  ASSERT_EQ(s.allocate(), kTfLiteOk);
  EXPECT_EQ(s.run({0, 1, 2, 3}), (Floats{2, 4, 6, 8}));

  ASSERT_EQ(s.resize({1, 4}), kTfLiteOk);
  EXPECT_EQ(s.invoke(), kTfLiteOk) << "the same shape needs no allocation";
  ASSERT_EQ(s.resize({3, 1, 2}), kTfLiteOk);
  EXPECT_EQ(TfLiteTensorByteSize(input), 24u);
  EXPECT_EQ(s.invoke(), kTfLiteError);
  ASSERT_EQ(s.allocate(), kTfLiteOk);
  EXPECT_EQ(s.input(), input);
  EXPECT_EQ(TfLiteTensorNumDims(s.output()), 3);
  EXPECT_EQ(s.run(Floats(6, 1)), Floats(6, 4));
  EXPECT_EQ(TfLiteInterpreterGetTensor(s.interpreter, 3)->data.f[0], 2) << "a constant";
  EXPECT_EQ(TfLiteInterpreterGetTensor(s.interpreter, 5), nullptr);
}

TEST(Interpreter, KeepsDataInPlaceAcrossALoop) {
  Session s("loop.tflite");
  ASSERT_TRUE(s.start());
  int32_t* input = s.input()->data.i32;
  int32_t* output = s.output()->data.i32;
  for (const int start : {4, 0, 6, 2}) {
    *input = start;
    *output = -1;
    ASSERT_EQ(s.invoke(), kTfLiteOk);
    ASSERT_EQ(s.input()->data.i32, input);
    ASSERT_EQ(s.output()->data.i32, output);
    EXPECT_EQ(*output, 0);
  }
}

TEST(Interpreter, NamesTheCauseOfBadCalls) {
  Session s("affine.tflite");
  ASSERT_TRUE(s.create());
  float values[4] = {};
  EXPECT_EQ(TfLiteTensorCopyFromBuffer(s.input(), values, sizeof values), kTfLiteError);
  EXPECT_TRUE(s.said("allocate the tensors first"));
  ASSERT_EQ(s.allocate(), kTfLiteOk);
  EXPECT_EQ(TfLiteTensorCopyToBuffer(s.output(), values, 12), kTfLiteError);
  EXPECT_TRUE(s.said("16 bytes, but the buffer has 12"));
  EXPECT_EQ(TfLiteInterpreterGetInputTensor(s.interpreter, 1), nullptr);
  EXPECT_TRUE(s.said("input 1 is out of range"));
  EXPECT_EQ(TfLiteInterpreterGetOutputTensor(s.interpreter, -1), nullptr);
  EXPECT_TRUE(s.said("output -1 is out of range"));
  EXPECT_EQ(s.resize({-2, 4}), kTfLiteError);
  EXPECT_TRUE(s.said("-2"));
  EXPECT_EQ(redpoll_tflite_options_set(s.options, "100%s", "1"), kTfLiteError);
  EXPECT_TRUE(s.said("100%s"));
  EXPECT_EQ(s.run({0, 0, 0, 0}), Floats(4, 2));

  Session absent("absent.tflite");
  EXPECT_FALSE(absent.create());
  EXPECT_TRUE(absent.said("absent.tflite"));
}

TEST(Interpreter, TellsOfMissingOperatorsWhenTensorFlowLiteDoes) {
  Session custom("scale.tflite");
  ASSERT_TRUE(custom.create());
  EXPECT_EQ(custom.allocate(), kTfLiteUnresolvedOps);
  EXPECT_TRUE(custom.said("Encountered unresolved custom op: Scale"));
  Session builtin("unknown_builtin.tflite");
  EXPECT_FALSE(builtin.create());
  EXPECT_TRUE(builtin.said("Didn't find op for builtin opcode 'CALL' version '1'"));
}

TEST(Interpreter, RunsSignatures) {
  Session s("signatures.tflite");
  ASSERT_TRUE(s.create());
  ASSERT_EQ(TfLiteInterpreterGetSignatureCount(s.interpreter), 2);
  EXPECT_EQ(TfLiteInterpreterGetSignatureKey(s.interpreter, 2), nullptr);
  EXPECT_EQ(TfLiteInterpreterGetSignatureRunner(s.interpreter, "absent"), nullptr);
  TfLiteSignatureRunner* main = TfLiteInterpreterGetSignatureRunner(s.interpreter, nullptr);
  EXPECT_STREQ(TfLiteSignatureRunnerGetInputName(main, 0), "a");
  EXPECT_EQ(TfLiteSignatureRunnerGetInputTensor(main, "b"), s.input());
  TfLiteSignatureRunnerDelete(main);

  TfLiteSignatureRunner* negate = TfLiteInterpreterGetSignatureRunner(s.interpreter, "negate");
  const int fixed[] = {1, 3}, open[] = {2, 2};
  EXPECT_EQ(TfLiteSignatureRunnerResizeInputTensor(negate, "x", fixed, 2), kTfLiteError);
  EXPECT_TRUE(s.said("declared as [-1, 2]"));
  EXPECT_EQ(TfLiteSignatureRunnerGetInputTensor(negate, "z"), nullptr);
  EXPECT_TRUE(s.said("no input \"z\"; it has \"x\""));
  ASSERT_EQ(TfLiteSignatureRunnerResizeInputTensor(negate, "x", open, 2), kTfLiteOk);
  ASSERT_EQ(TfLiteSignatureRunnerAllocateTensors(negate), kTfLiteOk);
  TfLiteSignatureRunnerGetInputTensor(negate, "x")->data.f[3] = 5;
  ASSERT_EQ(TfLiteSignatureRunnerInvoke(negate), kTfLiteOk);
  EXPECT_EQ(TfLiteSignatureRunnerGetOutputTensor(negate, "y")->data.f[3], -5);
  TfLiteSignatureRunnerDelete(negate);
}

TEST(Interpreter, KeepsStateUntilAResetOrANewShape) {
  Session s("accumulator.tflite");
  ASSERT_TRUE(s.start());
  ASSERT_EQ(TfLiteInterpreterGetVariableTensorCount(s.interpreter), 1);
  s.run({1});
  ASSERT_EQ(s.allocate(), kTfLiteOk);
  EXPECT_EQ(s.run({2}), Floats{3});
  EXPECT_EQ(TfLiteInterpreterGetVariableTensor(s.interpreter, 0)->data.f[0], 3);
  TfLiteInterpreterGetVariableTensor(s.interpreter, 0)->data.f[0] = 10;
  EXPECT_EQ(s.run({2}), Floats{12});
  ASSERT_EQ(TfLiteInterpreterResetVariableTensors(s.interpreter), kTfLiteOk);
  EXPECT_EQ(s.run({2}), Floats{2});
  ASSERT_EQ(s.resize({5}, 1), kTfLiteOk);
  ASSERT_EQ(s.allocate(), kTfLiteOk);
  EXPECT_EQ(s.run({4}), Floats{4});
}

TEST(Interpreter, TakesStringsAsGoWritesThem) {
  Session s("strings.tflite");
  ASSERT_TRUE(s.start());
  char content[] = "\2\0\0\0\x10\0\0\0\x12\0\0\0\x13\0\0\0abc";
  TfLiteTensor* input = s.input();
  std::free(input->dims);
  std::free(input->data.raw);
  input->dims = TfLiteIntArrayCreate(1);
  input->dims->data[0] = 2;
  input->data.raw = content;
  input->bytes = 19;
  input->allocation_type = kTfLiteMmapRo;
  ASSERT_EQ(s.invoke(), kTfLiteOk) << s.errors;
  EXPECT_EQ(std::string(s.output()->data.raw, s.output()->bytes), std::string(content, 19));
  content[12] = 99;
  EXPECT_EQ(s.invoke(), kTfLiteError);
  EXPECT_TRUE(s.said("no list of strings"));
}

TEST(Interpreter, WorksInTheApplicationsMemory) {
  Session s("affine.tflite");
  ASSERT_TRUE(s.create());
  alignas(64) float input[4] = {1, 2, 3, 4}, output[5] = {};
  const auto lend = [&](int index, TfLiteCustomAllocation memory, int64_t flags = 0) {
    return TfLiteInterpreterSetCustomAllocationForTensor(s.interpreter, index, &memory, flags);
  };
  ASSERT_EQ(lend(0, {input, 16}), kTfLiteOk);
  EXPECT_EQ(lend(4, {output + 1, 16}), kTfLiteError);
  EXPECT_TRUE(s.said("not aligned"));
  ASSERT_EQ(lend(4, {output + 1, 16}, kTfLiteCustomAllocationFlagsSkipAlignCheck), kTfLiteOk);
  ASSERT_EQ(s.allocate(), kTfLiteOk);
  ASSERT_EQ(s.invoke(), kTfLiteOk);
  EXPECT_EQ(Floats(output, output + 5), (Floats{0, 4, 6, 8, 10}));
  ASSERT_EQ(s.resize({2, 4}), kTfLiteOk);
  EXPECT_EQ(s.allocate(), kTfLiteError);
  EXPECT_TRUE(s.said("Custom allocation is too small"));
}

TEST(Interpreter, IsCancelledFromAnotherThread) {
  Session off("loop.tflite"), s("loop.tflite");
  ASSERT_TRUE(off.start());
  EXPECT_EQ(TfLiteInterpreterCancel(off.interpreter), kTfLiteError);
  TfLiteInterpreterOptionsEnableCancellation(s.options, true);
  ASSERT_TRUE(s.start());
  std::atomic<bool> ended = false;
  std::thread other([&] {
    for (; !ended; std::this_thread::sleep_for(std::chrono::milliseconds(5))) TfLiteInterpreterCancel(s.interpreter);
  });
  s.input()->data.i32[0] = 1;
  EXPECT_EQ(s.invoke(), kTfLiteCancelled);
  ended = true;
  other.join();
  s.input()->data.i32[0] = 2;
  EXPECT_EQ(s.invoke(), kTfLiteOk);
}

TEST(Interpreter, StopsAtADeadline) {
  Session s("loop.tflite");
  ASSERT_EQ(redpoll_tflite_options_set(s.options, "deadline_ms", "200"), kTfLiteOk);
  ASSERT_TRUE(s.start());
  s.input()->data.i32[0] = 1;
  EXPECT_EQ(s.invoke(), kTfLiteError);
  EXPECT_TRUE(s.said("deadline of 200 ms"));
}
