// The geometry of a window that slides over [batch, height, width, channels].

#define IN_HEIGHT S0
#define IN_WIDTH S1
#define IN_CHANNELS S2
#define OUT_HEIGHT S3
#define OUT_WIDTH S4
#define PIXELS S5
#define TAPS_Y S6
#define STRIDE_Y S7
#define DILATION_Y S8
#define BEFORE_Y S9
#define TAPS_X S10
#define STRIDE_X S11
#define DILATION_X S12
#define BEFORE_X S13
#define LEAST S14
#define MOST S15
#define HAS_FEW_TAPS (BAKED != 0 && TAPS_Y * TAPS_X <= 49)  // So that their loop can be unrolled.

// The x, y and image of an output pixel.
ivec4 locate(int pixel) {
  int line = DIV(pixel, OUT_WIDTH);
  int image = DIV(line, OUT_HEIGHT);
  return ivec4(pixel - line * OUT_WIDTH, line - image * OUT_HEIGHT, image, 0);
}

// The first element of an input pixel, or -1 outside the image.
int pixel_start(int image, int y, int x) {
  bool inside = uint(y) < uint(IN_HEIGHT) && uint(x) < uint(IN_WIDTH);
  return inside ? ((image * IN_HEIGHT + y) * IN_WIDTH + x) * IN_CHANNELS : -1;
}

int tap_start(ivec4 place, int ty, int tx) {
  return pixel_start(place.z, place.y * STRIDE_Y + ty * DILATION_Y - BEFORE_Y,
                     place.x * STRIDE_X + tx * DILATION_X - BEFORE_X);
}
