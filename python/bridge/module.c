/* The module: loading the library, calling it, and waiting for it. */
#include "bridge.h"

#include <dlfcn.h>
#include <pthread.h>

constexpr int POLL_MILLISECONDS = 20;
constexpr int POLLS_BEFORE_PROGRESS = 50;
constexpr int INLINE_ARGUMENTS = 8;
constexpr int NAME_SLOTS = 1024; /* several times the number of operations */

PyTypeObject *bridge_handle_type;
PyObject *bridge_make_error, *bridge_import_array;
static PyObject *library_path, *make_progress;

/* The library of this process; call is nullptr until it is loaded. */
static struct {
  typeof(macrame_find) *find;
  typeof(macrame_call) *call;
  typeof(macrame_wait) *wait;
  typeof(macrame_cancel) *cancel;
  typeof(macrame_finish) *finish;
} library;
static int loads; /* in this process and its ancestors */

/* Go's threads do not survive a fork, so the child loads a copy of its own. */
static void forget_library(void) { library.call = nullptr; }

static int raise_error(PyObject *error) {
  if (error) PyErr_SetObject((PyObject *)Py_TYPE(error), error);
  Py_XDECREF(error);
  return -1;
}

int bridge_raise(const char *kind, PyObject *message) {
  return message ? raise_error(PyObject_CallFunction(bridge_make_error, "sN{}", kind, message)) : -1;
}

static int load_library(void) {
  PyObject *path = PyObject_CallFunction(library_path, "i", loads);
  if (!path) return -1;
  if (!library.call) { /* another thread may have run meanwhile */
    void *loaded = dlopen(PyBytes_AsString(path), RTLD_NOW | RTLD_LOCAL);
    if (loaded) {
      loads++;
      library.find = dlsym(loaded, "macrame_find");
      library.wait = dlsym(loaded, "macrame_wait");
      library.cancel = dlsym(loaded, "macrame_cancel");
      library.finish = dlsym(loaded, "macrame_finish");
      library.call = dlsym(loaded, "macrame_call");
    }
  }
  Py_DECREF(path);
  return library.call ? 0 : bridge_raise("File", PyUnicode_FromFormat("cannot load macrame's core: %s", dlerror()));
}

/* The operations called so far, hashed by the address of their interned name. */
static struct operation {
  PyObject *name;
  int number;
} operations[NAME_SLOTS];

static struct operation *slot_of(PyObject *name) {
  size_t at = (uintptr_t)name / 16 % NAME_SLOTS;
  while (operations[at].name && operations[at].name != name) at = (at + 1) % NAME_SLOTS;
  return &operations[at];
}

static int operation_number(PyObject *name) {
  struct operation *slot = slot_of(name);
  if (slot->name) return slot->number;
  if (!PyUnicode_CheckExact(name)) return PyErr_Format(PyExc_TypeError, "%R names no operation", name), -1;
  Py_INCREF(name);
  PyUnicode_InternInPlace(&name);
  if ((slot = slot_of(name))->name) return Py_DECREF(name), slot->number;
  const char *text = PyUnicode_AsUTF8AndSize(name, nullptr);
  int number = text ? library.find(text) : -1;
  if (number >= 0) return *slot = (struct operation){name, number}, number;
  if (text) bridge_raise("Internal", PyUnicode_FromFormat("macrame's core has no operation %R", name));
  return Py_DECREF(name), -1;
}

static int wait_without_gil(macrame_reply *reply) {
  int status;
  Py_BEGIN_ALLOW_THREADS
  status = library.wait(reply, POLL_MILLISECONDS);
  Py_END_ALLOW_THREADS
  return status;
}

static int show_progress(PyObject **bar, PyObject *name, macrame_reply *reply) {
  if (!*bar && !(*bar = PyObject_CallFunctionObjArgs(make_progress, name, nullptr))) return -1;
  PyObject *shown = PyObject_CallMethod(*bar, "show", "LL", (long long)reply->done, (long long)reply->total);
  Py_XDECREF(shown);
  return shown ? 0 : -1;
}

/* Returns with the call ended, and with an exception set if it was interrupted. */
static int await_end(PyObject *name, macrame_reply *reply) {
  PyObject *bar = nullptr;
  int status;
  for (long polls = 1; (status = wait_without_gil(reply)) == MACRAME_RUNNING; polls++) {
    if (PyErr_CheckSignals() || (polls >= POLLS_BEFORE_PROGRESS && show_progress(&bar, name, reply))) {
      /* Go still reads the arguments, so it has to stop before we unwind. */
      library.cancel(reply);
      while ((status = wait_without_gil(reply)) == MACRAME_RUNNING) {
      }
      break;
    }
  }
  if (bar) {
    PyObject *pending = PyErr_GetRaisedException();
    Py_XDECREF(PyObject_CallMethod(bar, "close", nullptr));
    Py_DECREF(bar);
    if (pending) PyErr_SetRaisedException(pending);
  }
  return status;
}

static PyObject *run(PyObject *name, macrame_value *values, Py_ssize_t count) {
  if (!library.call && load_library()) return nullptr;
  int operation = operation_number(name);
  if (operation < 0) return nullptr;
  macrame_reply reply;
  int status = library.call(operation, values, count, &reply);
  bool interrupted = false;
  if (status == MACRAME_RUNNING) {
    status = await_end(name, &reply);
    interrupted = PyErr_Occurred() != nullptr;
  }
  PyObject *result = interrupted ? nullptr : bridge_from_value(&reply.value);
  library.finish(&reply);
  if (!result || status == MACRAME_DONE) return result;
  PyObject *details = PyList_AsTuple(result);
  if (details) raise_error(PyObject_CallObject(bridge_make_error, details));
  Py_XDECREF(details);
  Py_DECREF(result);
  return nullptr;
}

static PyObject *call(PyObject *, PyObject *const *args, Py_ssize_t count) {
  if (count-- < 1 || !library_path) return PyErr_Format(PyExc_TypeError, "call() needs configure() and a name");
  loan *loans = nullptr;
  macrame_value few[INLINE_ARGUMENTS];
  macrame_value *values = count <= INLINE_ARGUMENTS ? few : bridge_borrow(&loans, count * sizeof(macrame_value));
  bool failed = !values;
  for (Py_ssize_t i = 0; i < count && !failed; i++) failed = bridge_to_value(args[i + 1], &values[i], &loans, 0);
  PyObject *result = failed ? nullptr : run(args[0], values, count);
  bridge_return_loans(loans);
  return result;
}

static PyObject *configure(PyObject *, PyObject *args) {
  if (!PyArg_ParseTuple(args, "OOOO", &library_path, &bridge_make_error, &bridge_import_array, &make_progress)) {
    return nullptr;
  }
  Py_INCREF(args); /* keeps the four for good */
  Py_RETURN_NONE;
}

static void drop_handle(PyObject *object) {
  PyTypeObject *type = Py_TYPE(object);
  macrame_handle *handle = ((Handle *)object)->handle;
  handle->release(handle);
  PyObject_Free(object);
  Py_DECREF(type);
}

static PyType_Slot handle_slots[] = {{Py_tp_dealloc, drop_handle}, {0, nullptr}};
static PyType_Spec handle_spec = {"macrame._bridge.Handle", sizeof(Handle), 0,
                                  Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, handle_slots};
static PyMethodDef methods[] = {{"call", (PyCFunction)(void (*)(void))call, METH_FASTCALL, nullptr},
                                {"is_plain", bridge_is_plain, METH_O, nullptr},
                                {"configure", configure, METH_VARARGS, nullptr},
                                {nullptr, nullptr, 0, nullptr}};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "macrame._bridge", nullptr, -1, methods};

PyMODINIT_FUNC PyInit__bridge(void) {
  pthread_atfork(nullptr, nullptr, forget_library);
  if (!(bridge_handle_type = (PyTypeObject *)PyType_FromSpec(&handle_spec))) return nullptr;
  PyObject *module = PyModule_Create(&definition);
  if (module && PyModule_AddType(module, bridge_handle_type)) Py_CLEAR(module);
  return module;
}
