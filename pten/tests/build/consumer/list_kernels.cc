// Refers to no operator, so only their registrations can keep the kernels in a static link.
#include <cstdio>

#include "pten/api/all.h"

int main() {
  std::puts(pten::KernelFactory::Instance().DebugString().c_str());
  for (const std::string& name : pten::op_names()) std::puts(name.c_str());
}
