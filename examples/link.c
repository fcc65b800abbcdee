/* Links five child rows to three parents through the C ABI, and reads the link back. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "macrame.h"

static void run(const char *name, const macrame_value *args, int count, macrame_reply *reply) {
  int status = macrame_call(macrame_find(name), args, count, reply);
  while (status == MACRAME_RUNNING) status = macrame_wait(reply, 20);
  if (status == MACRAME_FAILED) {
    macrame_value message = reply->value.as.items[1];
    fprintf(stderr, "%s: %.*s\n", name, (int)message.size, message.as.bytes);
    exit(1);
  }
}

static macrame_value integer(int64_t n) { return (macrame_value){MACRAME_INT, 0, {.integer = n}}; }

int main(void) {
  int64_t parent_rows[] = {0, 0, 0, 2, 2};
  const void *buffers[] = {NULL, parent_rows};
  struct ArrowSchema int64 = {.format = "l"};
  struct ArrowArray chunk = {.length = 5, .n_buffers = 2, .buffers = buffers};
  macrame_column column = {&int64, &chunk};
  macrame_reply reply;

  run("link.build", (macrame_value[]){{MACRAME_COLUMN, 1, {.column = &column}}, integer(3)}, 2, &reply);
  macrame_value link = reply.value;
  reply.value.as.handle = NULL; /* it is ours now */
  macrame_finish(&reply);

  run("link.forward_run", (macrame_value[]){link, integer(2), integer(3)}, 3, &reply);
  const struct ArrowArray *parents = reply.value.as.column->chunks;
  for (int64_t i = 0; i < parents->length; i++) {
    printf("child %" PRId64 " has parent %" PRId64 "\n", 2 + i, ((const int64_t *)parents->buffers[1])[parents->offset + i]);
  }
  macrame_finish(&reply);

  link.as.handle->release(link.as.handle);
  return 0;
}
