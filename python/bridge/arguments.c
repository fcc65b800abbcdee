/* Python objects to ABI values. */
#include "bridge.h"

#include <stdlib.h>

constexpr int MAX_DEPTH = 16;

/* The Arrow C stream interface, as its specification gives it. */
struct ArrowArrayStream {
  int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
  int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
  const char *(*get_last_error)(struct ArrowArrayStream *);
  void (*release)(struct ArrowArrayStream *);
  void *private_data;
};

struct loan {
  loan *next;
  PyObject *object;
  macrame_column column;
  struct ArrowSchema schema; /* read from a stream, like the chunks, so ours to release */
  struct ArrowArray *chunks;
  int64_t chunk_count;
  int64_t space[];
};

static loan *new_loan(loan **loans, size_t space) {
  loan *l = calloc(1, sizeof(loan) + space);
  if (!l) return (loan *)PyErr_NoMemory();
  l->next = *loans;
  return *loans = l;
}

void *bridge_borrow(loan **loans, size_t size) {
  loan *l = new_loan(loans, size);
  return l ? l->space : nullptr;
}

void bridge_return_loans(loan *l) {
  if (!l) return;
  PyObject *pending = PyErr_GetRaisedException(); /* release callbacks may run Python code */
  for (loan *next; l; l = next) {
    next = l->next;
    for (int64_t i = 0; i < l->chunk_count; i++) l->chunks[i].release(&l->chunks[i]);
    if (l->schema.release) l->schema.release(&l->schema);
    Py_XDECREF(l->object);
    free(l->chunks);
    free(l);
  }
  PyErr_SetRaisedException(pending);
}

static int from_integer(PyObject *object, macrame_value *value) {
  int overflow;
  value->kind = MACRAME_INT;
  value->as.integer = PyLong_AsLongLongAndOverflow(object, &overflow);
  if (!overflow) return 0;
  value->kind = MACRAME_UINT;
  value->as.natural = PyLong_AsUnsignedLongLong(object);
  if (!PyErr_Occurred()) return 0;
  PyErr_Clear();
  return bridge_raise("NumericOverflow", PyUnicode_FromString("an integer does not fit 64 bits"));
}

static int from_text(PyObject *object, macrame_value *value) {
  Py_ssize_t size;
  value->kind = MACRAME_TEXT;
  if (!(value->as.bytes = PyUnicode_AsUTF8AndSize(object, &size))) {
    PyErr_Clear();
    return bridge_raise("InvalidValue", PyUnicode_FromFormat("the string %A is not valid Unicode", object));
  }
  value->size = size;
  return 0;
}

static int from_sequence(PyObject *object, macrame_value *value, loan **loans, int depth) {
  if (depth >= MAX_DEPTH) return bridge_raise("Limit", PyUnicode_FromString("an argument nests lists too deeply"));
  loan *l = new_loan(loans, 0);
  /* A tuple, since another thread could change a list during the call. */
  if (!l || !(l->object = PySequence_Tuple(object))) return -1;
  value->kind = MACRAME_LIST;
  value->size = PyTuple_Size(l->object);
  if (!(value->as.items = bridge_borrow(loans, value->size * sizeof(macrame_value)))) return -1;
  for (Py_ssize_t i = 0; i < value->size; i++) {
    if (bridge_to_value(PyTuple_GetItem(l->object, i), &value->as.items[i], loans, depth + 1)) return -1;
  }
  return 0;
}

static int from_array(PyObject *object, macrame_value *value, loan **loans) {
  PyObject *schema, *array;
  loan *l = new_loan(loans, 0);
  if (!l || !(l->object = PyObject_CallMethod(object, "__arrow_c_array__", nullptr))) return -1;
  if (!PyArg_ParseTuple(l->object, "OO", &schema, &array)) return -1;
  if (!(l->column.schema = PyCapsule_GetPointer(schema, "arrow_schema"))) return -1;
  if (!(l->column.chunks = PyCapsule_GetPointer(array, "arrow_array"))) return -1;
  *value = (macrame_value){MACRAME_COLUMN, 1, {.column = &l->column}};
  return 0;
}

static int from_stream(PyObject *object, macrame_value *value, loan **loans) {
  loan *l = new_loan(loans, 0);
  if (!l || !(l->object = PyObject_CallMethod(object, "__arrow_c_stream__", nullptr))) return -1;
  struct ArrowArrayStream *stream = PyCapsule_GetPointer(l->object, "arrow_array_stream");
  if (!stream) return -1;
  int failed = stream->get_schema(stream, &l->schema);
  for (int64_t capacity = 0; !failed; l->chunk_count++) {
    if (l->chunk_count == capacity) {
      void *grown = realloc(l->chunks, (capacity = 2 * capacity + 4) * sizeof(struct ArrowArray));
      if (!grown) return PyErr_NoMemory(), -1;
      l->chunks = grown;
    }
    failed = stream->get_next(stream, &l->chunks[l->chunk_count]);
    if (failed || !l->chunks[l->chunk_count].release) break;
  }
  if (failed) {
    const char *reason = stream->get_last_error(stream);
    return bridge_raise("File", PyUnicode_FromFormat("reading a column failed: %s", reason ? reason : "?"));
  }
  l->column = (macrame_column){&l->schema, l->chunks};
  *value = (macrame_value){MACRAME_COLUMN, l->chunk_count, {.column = &l->column}};
  return 0;
}

static int from_other(PyObject *object, macrame_value *value, loan **loans) {
  if (PyIndex_Check(object)) { /* NumPy's integers */
    PyObject *integer = PyNumber_Index(object);
    if (integer) {
      int status = from_integer(integer, value);
      Py_DECREF(integer);
      return status;
    }
    PyErr_Clear();
  }
  bool is_array = PyObject_HasAttrString(object, "__arrow_c_array__");
  if (is_array || PyObject_HasAttrString(object, "__arrow_c_stream__")) {
    if (!(is_array ? from_array : from_stream)(object, value, loans)) return 0;
    if (!PyErr_ExceptionMatches(PyExc_ValueError) && !PyErr_ExceptionMatches(PyExc_TypeError)) return -1;
    PyErr_Clear(); /* a frame that Arrow cannot hold, where no frame belongs anyway */
  }
  return bridge_raise("InvalidType", PyUnicode_FromFormat("a value of type %S cannot be used here", Py_TYPE(object)));
}

int bridge_to_value(PyObject *object, macrame_value *value, loan **loans, int depth) {
  if (Py_TYPE(object) == bridge_handle_type) {
    *value = (macrame_value){MACRAME_HANDLE, 0, {.handle = ((Handle *)object)->handle}};
  } else if (object == Py_None) {
    value->kind = MACRAME_NULL;
  } else if (PyBool_Check(object)) {
    *value = (macrame_value){MACRAME_BOOL, 0, {.integer = object == Py_True}};
  } else if (PyLong_CheckExact(object)) {
    return from_integer(object, value);
  } else if (PyUnicode_CheckExact(object) || PyUnicode_Check(object)) {
    return from_text(object, value);
  } else if (PyBytes_Check(object)) {
    *value = (macrame_value){MACRAME_BYTES, PyBytes_Size(object), {.bytes = PyBytes_AsString(object)}};
  } else if (PyFloat_Check(object)) {
    *value = (macrame_value){MACRAME_FLOAT, 0, {.real = PyFloat_AsDouble(object)}};
  } else if (PyList_Check(object) || PyTuple_Check(object)) {
    return from_sequence(object, value, loans, depth);
  } else {
    return from_other(object, value, loans);
  }
  return 0;
}
