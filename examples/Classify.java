// Asks the demo model what a picture shows:
//   make java && java -cp build/java/redpoll.jar examples/Classify.java examples/shapes/{shapes.tflite,star.png}
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import javax.imageio.ImageIO;
import org.tensorflow.lite.Frame;
import org.tensorflow.lite.Interpreter;
import org.tensorflow.lite.gpu.CompatibilityList;
import org.tensorflow.lite.gpu.GpuDelegate;
import org.tensorflow.lite.gpu.GpuDelegateFactory;
import org.tensorflow.lite.gpu.InferencePriority;

public class Classify {
  public static void main(String[] arguments) throws IOException {
    BufferedImage picture = ImageIO.read(new File(arguments[1]));
    int width = picture.getWidth();
    int height = picture.getHeight();
    ByteBuffer pixels = ByteBuffer.allocate(4 * width * height).order(ByteOrder.LITTLE_ENDIAN);
    pixels.asIntBuffer().put(picture.getRGB(0, 0, width, height, null, 0, width));

    Interpreter.Options options = new Interpreter.Options().setNumThreads(2);
    if (new CompatibilityList().isDelegateSupportedOnThisDevice()) {
      options.addDelegateFactory(
          new GpuDelegateFactory(new GpuDelegate.Options().setInferencePriorities(InferencePriority.MIN_LATENCY)));
    }
    try (Interpreter interpreter = new Interpreter(new File(arguments[0]), options)) {
      byte[][] scores = new byte[1][interpreter.getOutputTensor(0).numElements()];
      interpreter.setFrame(0, new Frame(Frame.Format.BGRA, width, height, pixels));
      interpreter.run(null, scores);
      int best = 0;
      for (int i = 1; i < scores[0].length; i++) {
        if (scores[0][i] > scores[0][best]) best = i;
      }
      System.out.println(interpreter.getOutputLabels(0).get(best));
    }
  }
}
