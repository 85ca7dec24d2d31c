/* The release of TensorFlow Lite whose interface this is. */
#ifndef REDPOLL_TFLITE_VERSION_H_
#define REDPOLL_TFLITE_VERSION_H_

#define TFLITE_VERSION_STRING "2.19.0"
#define TFLITE_SCHEMA_VERSION 3

#endif
