/* macrame._bridge: carries Python values over the C ABI and back. */
#ifndef MACRAME_BRIDGE_H
#define MACRAME_BRIDGE_H

#include <Python.h>

#include "macrame.h"

typedef struct {
  PyObject_HEAD
  macrame_handle *handle;
} Handle;

extern PyTypeObject *bridge_handle_type;
/* Python callables, set once by configure. */
extern PyObject *bridge_make_error, *bridge_import_array;

/* Raises a macrame error and returns -1. Steals message, which may be nullptr. */
int bridge_raise(const char *kind, PyObject *message);

/* What converted arguments borrow, kept until the call has ended. */
typedef struct loan loan;

int bridge_to_value(PyObject *object, macrame_value *value, loan **loans, int depth);
void *bridge_borrow(loan **loans, size_t size);
void bridge_return_loans(loan *loans);

/* Takes over the handles and arrays of value. */
PyObject *bridge_from_value(macrame_value *value);

/* Returns whether object is exactly None, a bool, an int64, a float, valid text or
 * bytes, or lists and dicts of these under string keys, as deep as a document may be. */
PyObject *bridge_is_plain(PyObject *, PyObject *object);

#endif
