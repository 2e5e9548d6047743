// Reads a request, calls the function that it names, and writes the answer. See ../wire.py.
#include <nvcc_plugin_torch/entries.h>

#include "storage.h"

#ifdef __NVCC_PLUGIN_CPU__
#include <nvcc_plugin/libraries/calls.h>
#endif

namespace nvcc_plugin::bindings {
namespace {

using at::Storage;

struct Function {
  Erased function;
  void (*invoke)(Erased);
  bool is_wrapped = false;
};

struct Lent {
  std::shared_ptr<Storage> storage;
  char* on_device;  // Every argument arrives there, also one that the function sees on the host.
};

Block *first_block, **last_block = &first_block;
std::vector<Function> functions;
const char* request;
std::string answer;
std::vector<Lent> lent;
std::vector<at::Tensor> arguments;
std::vector<std::shared_ptr<Storage>> results;

template <class Value>
Value take() {
  Value value;
  memcpy(&value, std::exchange(request, request + sizeof value), sizeof value);
  return value;
}

at::Sizes take_sizes() { return Passed<at::Sizes>::take(); }

void take_arguments() {
  for (int64_t count = take_word(); count; --count) {
    char* const start = take<char*>();
    const int64_t bytes = take_word(), skipped_bytes = take_word(), is_on_device = take_word();
    const auto storage = is_on_device ? std::make_shared<Storage>(start, bytes)
                                      : std::make_shared<Storage>(size_t(bytes), false);
    if (!is_on_device) at::transfer(storage->start, start, bytes);
    storage->skipped_bytes = skipped_bytes, storage->argument = lent.size();
    lent.push_back({storage, start});
  }
  for (int64_t count = take_word(); count; --count) {
    arguments.emplace_back(new at::TensorImpl{
        lent[take_word()].storage, at::ScalarType(take_word()), take_word(), take_sizes(),
        take_sizes(), take_word() != 0, int64_t(arguments.size())});
  }
}

// Answers with the tensors whose writes autograd would have recorded, the storages that it would
// count as modified, and whether one is still held.
void give_back_arguments() {
  at::Sizes rewritten;
  for (const at::Tensor& each : arguments) {
    if (*each.impl().has_recorded_write) rewritten.push_back(each.impl().argument);
  }
  Passed<at::Sizes>::put(rewritten);
  arguments.clear();
  at::Sizes modified;
  bool is_kept = false;
  for (const auto& [storage, on_device] : lent) {
    if (storage->is_modified) modified.push_back(storage->argument);
    if (!storage->is_on_device) {
      cudaMemcpy(on_device, storage->start, storage->bytes, cudaMemcpyHostToDevice);
    }
    storage->is_gone = storage->bytes;
    is_kept |= storage.use_count() > 1 && storage->is_gone;
    storage->argument = -1;
  }
  lent.clear();
  Passed<at::Sizes>::put(modified);
  Passed<bool>::put(is_kept);
}

// The CPU target's checks warn of elements that nothing has written.
void check_new_result([[maybe_unused]] const at::Tensor& tensor) {
#ifdef __NVCC_PLUGIN_CPU__
  if (tensor.is_cuda() && at::is_dense(tensor) && cudaDeviceSynchronize() == cudaSuccess) {
    calls::note_returned(tensor.data_ptr(), tensor.numel(), tensor.element_size());
  }
#endif
}

void list_definitions() {
  functions.clear();
  put_word('*', 0);
  for (const Block* block = first_block; block; block = block->next) block->define();
  put_word('.', 0);
}

// The classes are those that pybind11 chooses.
void put_exception(bool is_wrapped) {
  const auto put = [&](const char* python_class, const char* text) {
    answer.clear();
    put_word('!', 0), put_text(is_wrapped ? "RuntimeError" : python_class), put_text(text);
  };
  try {
    throw;
  } catch (const c10::Error& error) {
    is_wrapped = false;
    put(error.python_class, error.what());
  } catch (const std::bad_alloc& error) {
    put("MemoryError", error.what());
  } catch (const std::out_of_range& error) {
    put("IndexError", error.what());
  } catch (const std::overflow_error& error) {
    put("OverflowError", error.what());
  } catch (const std::exception& error) {
    const bool is_of_a_value = dynamic_cast<const std::invalid_argument*>(&error) ||
                               dynamic_cast<const std::domain_error*>(&error) ||
                               dynamic_cast<const std::length_error*>(&error) ||
                               dynamic_cast<const std::range_error*>(&error);
    put(is_of_a_value ? "ValueError" : "RuntimeError", error.what());
  } catch (...) {
    put("RuntimeError", "Caught an unknown exception!");
  }
}

void serve() {
  at::setting = take<at::Setting>();
  // The call before may have been left by a jump, as exit() is on a GPU.
  results.clear(), arguments.clear(), lent.clear();
  const int64_t number = take_word();
  try {
    if (functions.empty()) list_definitions();
    answer.clear();
    take_arguments();
    number < 0 ? list_definitions() : functions.at(number).invoke(functions[number].function);
  } catch (...) {
    put_exception(size_t(number) < functions.size() && functions[number].is_wrapped);
  }
  give_back_arguments();
  for (auto& storage : results) {
    if (storage->owner != Storage::pytorch) continue;
    at::setting.allocator(at::Service::hand_over, int64_t(storage->start));
    storage.reset();
  }
  at::setting.allocator = nullptr;
}

}  // namespace

int64_t take_word() { return take<int64_t>(); }
double take_real() { return take<double>(); }
at::Tensor take_tensor() { return arguments[take_word()]; }

std::string take_text() {
  const size_t bytes = take_word();
  return {std::exchange(request, request + bytes), bytes};
}

void put_word(char tag, int64_t word) {
  (answer += tag).append(reinterpret_cast<const char*>(&word), sizeof word);
}

void put_real(double real) {
  (answer += 'f').append(reinterpret_cast<const char*>(&real), sizeof real);
}
void put_text(const std::string& text) { put_word('s', text.size()), answer += text; }

void put_tensor(const at::Tensor& tensor) {
  if (!tensor.defined()) return put_word('n', 0);
  const at::TensorImpl& own = tensor.impl();
  const Storage& storage = *own.storage;
  tensor.data_ptr();  // It throws if the memory is gone.
  if (storage.argument < 0) {
    const size_t place = std::find(results.begin(), results.end(), own.storage) - results.begin();
    if (place == results.size()) results.push_back(own.storage);
    check_new_result(tensor);
    put_word('T', place);
    put_word('i', storage.bytes);
    put_word('b', storage.is_on_device);
    put_word('u', storage.owner == Storage::pytorch ? int64_t(storage.start) : 0);
  } else if (own.argument < 0) {
    put_word('V', storage.argument);
  } else {
    return put_word('A', own.argument);
  }
  put_word('d', int(own.dtype));
  put_word('i', own.offset);
  Passed<at::Sizes>::put(own.sizes), Passed<at::Sizes>::put(own.strides);
  put_word('b', own.requires_grad);
  put_word('b', own.is_derived());
}

void add_function(Erased function, void (*invoke)(Erased)) {
  put_word('i', functions.size());
  functions.push_back({function, invoke});
}

void wrap_last_function() { functions.back().is_wrapped = true; }

void begin_definition(const char* kind, const char* name, int more) {
  put_word('(', 2 + more), put_text(kind), put_text(name);
}

Block::Block(void (*define)()) : define(define), next(nullptr) {
  *std::exchange(last_block, &next) = this;
}

}  // namespace nvcc_plugin::bindings

torch::Library& torch::Library::begin(const char* kind, const char* name, int more) {
  using namespace nvcc_plugin::bindings;
  begin_definition(kind, name, 2 + more), put_text(space_), put_text(key_);
  return *this;
}

nvcc_plugin_torch_answer nvcc_plugin_torch_call(const char& start) {
  using namespace nvcc_plugin::bindings;
  request = &start;
  serve();
  nvcc_plugin_torch_answer head = {int64_t(answer.size()), {}};
  answer.copy(head.start, sizeof head.start);
  return head;
}

void nvcc_plugin_torch_fetch(long long number, void* destination) {
  using namespace nvcc_plugin::bindings;
  if (number < 0) {
    cudaMemcpy(destination, answer.data(), answer.size(), cudaMemcpyHostToDevice);
  } else {
    const auto storage = std::move(results[number]);
    cudaMemcpy(destination, storage->start, storage->bytes, cudaMemcpyDefault);
  }
}
