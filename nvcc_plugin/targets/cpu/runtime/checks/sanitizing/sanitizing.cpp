// Linked into a build for --sanitize, where it overrides the default in sanitize/budget.cpp.
namespace nvcc_plugin::checks {

bool is_built_for_sanitize() { return true; }

}  // namespace nvcc_plugin::checks
