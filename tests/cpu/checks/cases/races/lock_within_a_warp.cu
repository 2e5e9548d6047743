#include "../cases.h"

struct Account {
  int* lock;
  int balance;
};

__global__ void deposit(Account* account) {
  while (atomicCAS(account->lock, 0, 1) != 0) continue;
  __threadfence();
  ++*(volatile int*)&account->balance;
  __threadfence();
  atomicExch(account->lock, 0);
}

CASE(lock_within_a_warp) {
  Account* account = managed<Account>(1);
  account->lock = on_device(1);
  deposit<<<2, 40>>>(account);
  cudaDeviceSynchronize();
  REQUIRE(account->balance == 80);
}
