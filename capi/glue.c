/* The exported functions, and everything that must work without entering Go. */
#include "glue.h"

#include "_cgo_export.h"

ticket *glue_released;

static void release_ticket(macrame_handle *handle) {
  ticket *t = (ticket *)handle;
  ticket **queue = t->queue;
  t->next = __atomic_load_n(queue, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(queue, &t->next, t, 1, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
  }
}

ticket *glue_new_ticket(int64_t count) {
  ticket *t = calloc(1, sizeof(ticket) + count * sizeof(uintptr_t));
  if (t) {
    *t = (ticket){{release_ticket}, nullptr, &glue_released, nullptr, 0, count, (uintptr_t *)(t + 1)};
  }
  return t;
}

static void release_array(struct ArrowArray *array) {
  array->release = nullptr;
  release_ticket(array->private_data);
}

void glue_fill_array(struct ArrowArray *array, ticket *owner, int64_t length, int64_t nulls, int64_t offset) {
  *array = (struct ArrowArray){.length = length,
                               .null_count = nulls,
                               .offset = offset,
                               .n_buffers = owner->count,
                               .buffers = (const void **)owner->words,
                               .release = release_array,
                               .private_data = owner};
}

static void release_schema(struct ArrowSchema *schema) {
  schema->release = nullptr;
  free(schema->private_data);
}

void glue_fill_schema(struct ArrowSchema *schema, char *format) {
  *schema = (struct ArrowSchema){
      .format = format, .name = "", .flags = ARROW_FLAG_NULLABLE, .release = release_schema, .private_data = format};
}

static void release_value(macrame_value *value) {
  switch (value->kind) {
    case MACRAME_LIST:
    case MACRAME_MAP:
      for (int64_t i = 0; i < value->size; i++) {
        if (value->as.items[i].kind >= MACRAME_LIST) release_value(&value->as.items[i]);
      }
      break;
    case MACRAME_COLUMN:
      if (value->as.column->schema->release) value->as.column->schema->release(value->as.column->schema);
      if (value->as.column->chunks->release) value->as.column->chunks->release(value->as.column->chunks);
      break;
    case MACRAME_HANDLE:
      if (value->as.handle) value->as.handle->release(value->as.handle);
      break;
  }
}

int macrame_find(const char *name) { return goFind((char *)name); }

int macrame_call(int operation, const macrame_value *args, int64_t count, macrame_reply *reply) {
  reply->value.kind = MACRAME_NULL;
  reply->done = reply->total = reply->used = 0;
  reply->job = reply->overflow = 0;
  return goCall(operation, (macrame_value *)args, count, reply);
}

int macrame_wait(macrame_reply *reply, int milliseconds) { return goWait(reply, milliseconds); }

void macrame_cancel(macrame_reply *reply) { goCancel(reply); }

void macrame_finish(macrame_reply *reply) {
  release_value(&reply->value);
  reply->value.kind = MACRAME_NULL;
  while (reply->overflow) { /* each overflow block starts with the address of the next */
    uintptr_t *block = (uintptr_t *)reply->overflow;
    reply->overflow = *block;
    free(block);
  }
}
