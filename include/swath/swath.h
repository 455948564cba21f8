/* The C interface: load, run and stream.
 *
 * A call that can fail returns a status, and sets its results only if that is SWATH_OK. No
 * exception leaves any call. Each swath_*_free takes NULL too. */
#pragma once

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */

#include <stddef.h>
#include <stdint.h>

#include "swath/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum swath_status {
  SWATH_OK = 0,
  SWATH_MALFORMED = 1,    /* The model breaks the rules of its format. */
  SWATH_UNSUPPORTED = 2,  /* The model is valid, but uses something that swath does not run. */
  SWATH_BAD_ARGUMENT = 3, /* Such as a missing file, a null pointer or an input's shape. */
  SWATH_LIMIT = 4,        /* A size is past what swath or the machine can hold. */
  SWATH_SYSTEM = 5        /* The system refused something, such as a thread. */
} swath_status;

/* The cause of this thread's last failure. It lasts until its next one. */
SWATH_EXPORT const char* swath_last_error(void);

/* Tensors */

/* Callers pass these as int32_t, whose size does not depend on the compiler. */
enum {
  SWATH_FLOAT16,
  SWATH_FLOAT32,
  SWATH_FLOAT64,
  SWATH_INT8,
  SWATH_INT16,
  SWATH_INT32,
  SWATH_INT64,
  SWATH_UINT8,
  SWATH_UINT16,
  SWATH_UINT32,
  SWATH_UINT64,
  SWATH_BOOL
};
enum { SWATH_PRECISION_HIGHEST, SWATH_PRECISION_HIGH, SWATH_PRECISION_MEDIUM };
enum { SWATH_MAX_RANK = 8 };

/* Describes a dense array in row-major order. */
typedef struct swath_tensor {
  int32_t dtype;
  int32_t rank;
  int64_t shape[SWATH_MAX_RANK];
  void* data;
} swath_tensor;

/* A list of tensors, in the order of a model's inputs or outputs. */
typedef struct swath_tensors swath_tensors;

/* Borrows the elements of each, which must outlive the list. Where `data` is NULL, the list
 * allocates them. */
SWATH_EXPORT swath_status swath_tensors_create(const swath_tensor* tensors, size_t count,
                                               swath_tensors** list);
SWATH_EXPORT size_t swath_tensors_count(const swath_tensors* list);
SWATH_EXPORT swath_status swath_tensors_get(const swath_tensors* list, size_t index,
                                            swath_tensor* tensor);
SWATH_EXPORT void swath_tensors_free(swath_tensors* list);

/* Options, as swath::Options describes them. */

typedef struct swath_options swath_options;

SWATH_EXPORT swath_status swath_options_create(swath_options** options);
SWATH_EXPORT swath_status swath_options_set_threads(swath_options* options, int32_t threads);
SWATH_EXPORT swath_status swath_options_set_precision(swath_options* options, int32_t precision);
SWATH_EXPORT swath_status swath_options_set_memory_limit(swath_options* options, int64_t bytes);
SWATH_EXPORT swath_status swath_options_add_output(swath_options* options, const char* name);
SWATH_EXPORT void swath_options_free(swath_options* options);

/* Models. Any number of threads may run one at once. */

typedef struct swath_model swath_model;

/* Describes an input or an output. */
typedef struct swath_port {
  const char* name;    /* Lasts as long as the model. */
  swath_tensor tensor; /* With -1 for each size that varies, and no data. */
  float scale;         /* A real value is scale * (integer - zero_point). 0 if not quantised. */
  int32_t zero_point;
} swath_port;

/* `options` may be NULL. Neither they nor the file are needed after the call. */
SWATH_EXPORT swath_status swath_load(const char* path, const swath_options* options,
                                     swath_model** model);
SWATH_EXPORT swath_status swath_load_bytes(const void* bytes, size_t size,
                                           const swath_options* options, swath_model** model);
SWATH_EXPORT size_t swath_model_input_count(const swath_model* model);
SWATH_EXPORT size_t swath_model_output_count(const swath_model* model);
SWATH_EXPORT swath_status swath_model_input(const swath_model* model, size_t index,
                                            swath_port* port);
SWATH_EXPORT swath_status swath_model_output(const swath_model* model, size_t index,
                                             swath_port* port);
/* Gives a new list, for the caller to free. */
SWATH_EXPORT swath_status swath_model_run(const swath_model* model, const swath_tensors* inputs,
                                          swath_tensors** outputs);
/* Runs into tensors of the outputs' types and shapes. A warm call allocates nothing. */
SWATH_EXPORT swath_status swath_model_run_into(const swath_model* model,
                                               const swath_tensors* inputs, swath_tensors* outputs);
/* Gives a TFLite model's variables their first values again. */
SWATH_EXPORT swath_status swath_model_reset(const swath_model* model);
SWATH_EXPORT void swath_model_free(swath_model* model);

/* Streams. One may outlive its model, and belongs to one thread at a time. */

typedef struct swath_stream swath_stream;

/* Time runs along `axis` of every input. */
SWATH_EXPORT swath_status swath_stream_create(const swath_model* model, int32_t axis,
                                              swath_stream** stream);
/* For a model that was streamed by hand: each of `inputs` takes what its partner in `outputs` gave
 * in the push before. Pushes take and give the model's other inputs and outputs. */
SWATH_EXPORT swath_status swath_stream_create_with_state(const swath_model* model,
                                                         const char* const* inputs,
                                                         const char* const* outputs, size_t count,
                                                         swath_stream** stream);
/* Gives a new list of the part of each output that has become final. */
SWATH_EXPORT swath_status swath_stream_push(swath_stream* stream, const swath_tensors* chunks,
                                            swath_tensors** outputs);
/* The same into the start of tensors that are long enough. Along an axis, a warm call allocates
 * nothing and takes no lock, and sets one of `lengths` for each output unless that is NULL. */
SWATH_EXPORT swath_status swath_stream_push_into(swath_stream* stream, const swath_tensors* chunks,
                                                 swath_tensors* outputs, int64_t* lengths);
/* Ends the signal, and gives a new list of the rest of each output. */
SWATH_EXPORT swath_status swath_stream_flush(swath_stream* stream, swath_tensors** outputs);
/* Starts another signal. */
SWATH_EXPORT swath_status swath_stream_reset(swath_stream* stream);
/* In input frames. The receptive field is -1 if it is all that came before. */
SWATH_EXPORT swath_status swath_stream_reach(const swath_stream* stream, int64_t* delay,
                                             int64_t* receptive_field);
SWATH_EXPORT void swath_stream_free(swath_stream* stream);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming) */
