/* The C ABI of macrame.
 *
 * Every operation has a name, takes a list of values and gives one value:
 *
 *     macrame_reply reply;
 *     int status = macrame_call(macrame_find("link.build"), args, 2, &reply);
 *     while (status == MACRAME_RUNNING) status = macrame_wait(&reply, 20);
 *     ... read reply.value ...
 *     macrame_finish(&reply);
 *
 * Arguments are borrowed: they stay the caller's, and must stay alive and
 * unchanged until the status is no longer MACRAME_RUNNING. Any thread may call,
 * and a reply belongs to one thread at a time.
 */
#ifndef MACRAME_H
#define MACRAME_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The Arrow C data interface, as its specification gives it. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE
#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
  const char *format;
  const char *name;
  const char *metadata;
  int64_t flags;
  int64_t n_children;
  struct ArrowSchema **children;
  struct ArrowSchema *dictionary;
  void (*release)(struct ArrowSchema *);
  void *private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void **buffers;
  struct ArrowArray **children;
  struct ArrowArray *dictionary;
  void (*release)(struct ArrowArray *);
  void *private_data;
};
#endif

/* An object of the library. Call handle->release(handle) once to let it go.
 * Like the release callback of an exported array, that never enters Go, so it
 * is safe in a forked child and at exit. Private fields follow. */
typedef struct macrame_handle {
  void (*release)(struct macrame_handle *);
} macrame_handle;

/* The chunks of one Arrow column of a type without children. */
typedef struct macrame_column {
  struct ArrowSchema *schema;
  struct ArrowArray *chunks;
} macrame_column;

enum macrame_kind {
  MACRAME_NULL,
  MACRAME_BOOL,   /* as.integer, 0 or 1 */
  MACRAME_INT,    /* as.integer */
  MACRAME_UINT,   /* as.natural */
  MACRAME_FLOAT,  /* as.real */
  MACRAME_TEXT,   /* as.bytes, size bytes of UTF-8, not terminated */
  MACRAME_BYTES,  /* as.bytes, size bytes */
  MACRAME_LIST,   /* as.items, size values */
  MACRAME_MAP,    /* as.items, size values: name, value, name, ...; results only */
  MACRAME_COLUMN, /* as.column, size chunks; a result has exactly one */
  MACRAME_HANDLE  /* as.handle */
};

typedef struct macrame_value {
  int64_t kind;
  int64_t size;
  union {
    int64_t integer;
    uint64_t natural;
    double real;
    const char *bytes;
    struct macrame_value *items;
    macrame_column *column;
    macrame_handle *handle;
  } as;
} macrame_value;

enum macrame_status {
  MACRAME_DONE,   /* reply.value is the result */
  MACRAME_FAILED, /* reply.value is a list: kind of error, message, map of facts */
  MACRAME_RUNNING /* call macrame_wait */
};

/* Needs no initialisation, and must not move between macrame_call and
 * macrame_finish. To keep a handle of the result, copy as.handle and set it to
 * NULL; to keep a schema or a chunk, move it as Arrow prescribes. */
typedef struct macrame_reply {
  macrame_value value;
  int64_t done, total; /* progress while running; total is 0 if unknown */
  /* Private. */
  uintptr_t job;
  uintptr_t overflow;
  int64_t used;
  int64_t space[256];
} macrame_reply;

/* Returns the number of the named operation, or -1. */
int macrame_find(const char *name);

/* Starts an operation and returns within about a millisecond. */
int macrame_call(int operation, const macrame_value *args, int64_t count, macrame_reply *reply);

/* Lets a running operation work, and returns once it ends or the time is up. */
int macrame_wait(macrame_reply *reply, int milliseconds);

/* Asks a running operation to stop. Go on waiting until it has. */
void macrame_cancel(macrame_reply *reply);

/* Frees whatever of an ended operation's reply the caller did not keep. */
void macrame_finish(macrame_reply *reply);

#ifdef __cplusplus
}
#endif
#endif
