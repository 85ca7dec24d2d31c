package redpoll;

import static org.junit.jupiter.api.Assertions.*;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static redpoll.Fixtures.*;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.tensorflow.lite.Interpreter;

class GraphDefTest {
  private static ByteBuffer content(String name) throws IOException {
    return ByteBuffer.wrap(Files.readAllBytes(Path.of(name)));
  }

  @Test
  void runsALoopOverTensorArrays() throws IOException {
    Interpreter.Options names = new Interpreter.Options().setInputNames("frames").setOutputNames("outputs:0");
    try (Interpreter model = new Interpreter(new File("lstm.pb"), names)) {
      ByteBuffer output = direct(new float[5 * 4]);
      model.resizeInput(0, new int[] {5, 1, 3});
      model.run(content("lstm.in"), output);
      assertArrayEquals(floats(content("lstm.out")), floats(output), 1e-5f);
    }
    assertRefused("\"absent\"", () -> new Interpreter(new File("lstm.pb"), names.setOutputNames("absent")));
  }

  @Test
  void matchesTensorFlowOnDynamicRnnBasic() throws IOException {
    assumeTrue(new File("recorded.properties").exists(), "no recorded cases beside the checkout");
    Properties facts = new Properties();
    facts.load(Files.newBufferedReader(Path.of("recorded.properties")));
    Interpreter.Options names = new Interpreter.Options()
                                    .setInputNames(facts.getProperty("input_names").split(","))
                                    .setOutputNames(facts.getProperty("output_names").split(","));
    try (Interpreter model = new Interpreter(new File(facts.getProperty("model")), names)) {
      for (String run : new String[] {"run0", "run1", "run2"}) {
        Object[] inputs = new Object[model.getInputTensorCount()];
        for (int i = 0; i < inputs.length; i++) {
          String[] shape = facts.getProperty(run + "_in" + i).split(",");
          model.resizeInput(i, Arrays.stream(shape).mapToInt(Integer::parseInt).toArray());
          inputs[i] = content(run + "_in" + i);
        }
        Map<Integer, Object> outputs = new HashMap<>();
        for (int i = 0; i < 2; i++) outputs.put(i, ByteBuffer.allocateDirect(content(run + "_out" + i).capacity()));
        model.runForMultipleInputsOutputs(inputs, outputs);
        for (int i = 0; i < 2; i++) {
          float tolerance = Float.parseFloat(facts.getProperty(run + "_tol" + i));
          assertArrayEquals(floats(content(run + "_out" + i)), floats((ByteBuffer) outputs.get(i)), tolerance);
        }
      }
    }
  }
}
