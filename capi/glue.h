/* What the library's C and Go halves share. Not part of the ABI. */
#ifndef MACRAME_GLUE_H
#define MACRAME_GLUE_H

#include <stdlib.h>

#include "macrame.h"

/* A claim on Go-side memory: a handle, or the owner of an exported array.
 * Releasing it only puts it on its runtime's queue, which Go drains. */
typedef struct ticket {
  macrame_handle handle;
  struct ticket *next;
  struct ticket **queue; /* also tells which copy of the library issued it */
  void *claim;
  /* For an array, its buffers. For an immutable object, its kind and then its
   * sections, as address and length, so that a forked child can adopt it. */
  uint32_t version;
  int64_t count;
  uintptr_t *words;
} ticket;

extern ticket *glue_released;

ticket *glue_new_ticket(int64_t count);
void glue_fill_array(struct ArrowArray *array, ticket *owner, int64_t length, int64_t nulls, int64_t offset);
void glue_fill_schema(struct ArrowSchema *schema, char *format);

#endif
