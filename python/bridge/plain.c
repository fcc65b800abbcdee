/* Telling, without running any Python code, that a value can go into a document as it is. */
#include "bridge.h"

/* The limits of property/document, where a value takes at least a byte. */
constexpr int MAX_DEPTH = 64;
constexpr int MAX_VALUES = 16 << 20;

static bool is_unicode(PyObject *object) {
  if (!PyUnicode_CheckExact(object)) return false;
  if (PyUnicode_AsUTF8AndSize(object, nullptr)) return true;
  PyErr_Clear(); /* a lone surrogate */
  return false;
}

/* Counting the values ends the walk of lists that share their items level after level. */
static bool is_plain(PyObject *object, int depth, long *values) {
  if (++*values > MAX_VALUES) return false;
  if (PyFloat_CheckExact(object) || PyBool_Check(object) || PyBytes_CheckExact(object) || object == Py_None) return true;
  if (PyLong_CheckExact(object)) {
    int overflow;
    PyLong_AsLongLongAndOverflow(object, &overflow);
    return !overflow;
  }
  if (PyDict_CheckExact(object) && depth < MAX_DEPTH) {
    PyObject *key, *item;
    for (Py_ssize_t at = 0; PyDict_Next(object, &at, &key, &item);) {
      if (!is_unicode(key) || !is_plain(item, depth + 1, values)) return false;
    }
    return true;
  }
  if (PyList_CheckExact(object) && depth < MAX_DEPTH) {
    for (Py_ssize_t i = 0, size = PyList_Size(object); i < size; i++) {
      if (!is_plain(PyList_GetItem(object, i), depth + 1, values)) return false;
    }
    return true;
  }
  return is_unicode(object);
}

PyObject *bridge_is_plain(PyObject *, PyObject *object) {
  long values = 0;
  if (is_plain(object, 0, &values)) Py_RETURN_TRUE;
  if (values <= MAX_VALUES) Py_RETURN_FALSE;
  bridge_raise("Limit", PyUnicode_FromFormat("a document passes the limit of %d bytes; keep large values elsewhere", MAX_VALUES));
  return nullptr;
}
