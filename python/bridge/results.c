/* ABI values to Python objects. */
#include "bridge.h"

static PyObject *to_list(macrame_value *value) {
  PyObject *list = PyList_New(value->size);
  for (Py_ssize_t i = 0; list && i < value->size; i++) {
    macrame_value *from = &value->as.items[i];
    PyObject *item = from->kind == MACRAME_INT ? PyLong_FromLongLong(from->as.integer) : bridge_from_value(from);
    if (!item || PyList_SetItem(list, i, item)) Py_CLEAR(list);
  }
  return list;
}

static PyObject *to_dict(macrame_value *value) {
  PyObject *dict = PyDict_New();
  for (Py_ssize_t i = 0; dict && i < value->size; i += 2) {
    PyObject *name = bridge_from_value(&value->as.items[i]);
    PyObject *item = name ? bridge_from_value(&value->as.items[i + 1]) : nullptr;
    if (!item || PyDict_SetItem(dict, name, item)) Py_CLEAR(dict);
    Py_XDECREF(name);
    Py_XDECREF(item);
  }
  return dict;
}

static PyObject *to_handle(macrame_value *value) {
  Handle *object = PyObject_New(Handle, bridge_handle_type);
  if (object) {
    object->handle = value->as.handle;
    value->as.handle = nullptr;
  }
  return (PyObject *)object;
}

PyObject *bridge_from_value(macrame_value *value) {
  switch (value->kind) {
    case MACRAME_BOOL:
      return PyBool_FromLong(value->as.integer);
    case MACRAME_INT:
      return PyLong_FromLongLong(value->as.integer);
    case MACRAME_UINT:
      return PyLong_FromUnsignedLongLong(value->as.natural);
    case MACRAME_FLOAT:
      return PyFloat_FromDouble(value->as.real);
    case MACRAME_TEXT:
      return PyUnicode_DecodeUTF8(value->as.bytes, value->size, "backslashreplace");
    case MACRAME_BYTES:
      return PyBytes_FromStringAndSize(value->as.bytes, value->size);
    case MACRAME_LIST:
      return to_list(value);
    case MACRAME_MAP:
      return to_dict(value);
    case MACRAME_COLUMN:
      return PyObject_CallFunction(bridge_import_array, "nn", (Py_ssize_t)value->as.column->chunks,
                                   (Py_ssize_t)value->as.column->schema);
    case MACRAME_HANDLE:
      return to_handle(value);
    default:
      Py_RETURN_NONE;
  }
}
