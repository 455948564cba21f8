/* Streams a click through a model that takes and gives float32[1, 1, time], as an audio callback
 * would, and prints what comes out.
 *
 * Usage: stream_impulse effect.onnx */
#include <stdio.h>
#include <stdlib.h>
#include <swath/swath.h>

enum { kChunk = 4, kPushes = 3 };

static void check(swath_status status) {
  if (status == SWATH_OK) return;
  fprintf(stderr, "%s\n", swath_last_error());
  exit(EXIT_FAILURE);
}

static swath_tensors* list_of(float* samples) {
  swath_tensor chunk = {SWATH_FLOAT32, 3, {1, 1, kChunk}, nullptr};
  chunk.data = samples;
  swath_tensors* list = nullptr;
  check(swath_tensors_create(&chunk, 1, &list));
  return list;
}

int main(int count, char** arguments) {
  swath_model* model = nullptr;
  swath_stream* stream = nullptr;
  check(swath_load(count > 1 ? arguments[1] : "effect.onnx", nullptr, &model));
  check(swath_stream_create(model, 2, &stream));

  float in[kChunk] = {1};
  float out[kChunk];
  swath_tensors* chunks = list_of(in);
  swath_tensors* outputs = list_of(out);
  for (int push = 0; push < kPushes; ++push) {
    int64_t length = 0;
    check(swath_stream_push_into(stream, chunks, outputs, &length));
    for (int64_t i = 0; i < length; ++i) printf("%g\n", out[i]);
    in[0] = 0;
  }

  swath_tensors_free(outputs);
  swath_tensors_free(chunks);
  swath_stream_free(stream);
  swath_model_free(model);
  return EXIT_SUCCESS;
}
