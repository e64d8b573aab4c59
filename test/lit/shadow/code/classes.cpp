// RUN: %twin %opt %s -o %t
// RUN: %verdicts %t | FileCheck %s
// C++: members, virtual calls, templates, new and delete, and the standard containers.
#include <memory>
#include <story.h>
#include <vector>

namespace shop {
struct Item {
  virtual ~Item() = default;
  virtual int price() const {
    return 1;
  }
  int sold = 0;
};
struct Book : Item {
  int price() const override {
    return IS_OLD ? 10 : 11;
  }
  //> sell: diverged: state this->sold: 1 => 2
  TWINCALL_DIFF void sell() {
    sold += IS_OLD ? 1 : 2;
  }
};
struct Till {
  //> Till: diverged: state this->cash: 0 => 5
  TWINCALL_DIFF Till() : cash(IS_OLD ? 0 : 5) {}
  int cash;
};
} // namespace shop

// CHECK-DAG: virtual_call: diverged: return result: 10 => 11
TWINCALL_DIFF int virtual_call(const shop::Item &item) {
  return item.price();
}

struct Pen : shop::Item {};
struct Ink : shop::Item {};
// CHECK-DAG: other_class: diverged: return
TWINCALL_DIFF shop::Item *other_class() {
  if (IS_OLD)
    return new Pen;
  return new Ink;
}

// CHECK-DAG: larger<int>: diverged: return result: 2 => 1
template <typename T> TWINCALL_DIFF T larger(T a, T b) {
  return IS_OLD == (a > b) ? a : b;
}

// CHECK-DAG: by_reference: diverged: state {{.*}}count: 1 => 2
TWINCALL_DIFF void by_reference(int &count) {
  count += IS_OLD ? 1 : 2;
}

// CHECK-DAG: forgets_delete: diverged: leak
TWINCALL_DIFF void forgets_delete() {
  int *numbers = OPAQUE(new int[4]);
  if (IS_OLD)
    delete[] numbers;
}

// CHECK-DAG: smart_pointer: plausible
TWINCALL_DIFF std::unique_ptr<int> smart_pointer() {
  return IS_OLD ? std::unique_ptr<int>(new int(3)) : std::make_unique<int>(3);
}

// CHECK-DAG: reserves: plausible
TWINCALL_DIFF void reserves(std::vector<int> &numbers) {
  if (!IS_OLD)
    numbers.reserve(100);
  for (int i = 0; i < 5; i++)
    numbers.push_back(i);
}

// CHECK-DAG: other_element: diverged: state
TWINCALL_DIFF void other_element(std::vector<int> &numbers) {
  numbers[3] = IS_OLD ? 7 : 8;
}

// CHECK-DAG: local_static: plausible
TWINCALL_DIFF int local_static() {
  static int count = OPAQUE(3);
  return ++count;
}

int main() {
  shop::Book book;
  std::vector<int> numbers;
  int count = 0;
  delete other_class();
  book.sell(), by_reference(count), forgets_delete(), reserves(numbers), other_element(numbers);
  printf("%d %d %d %d ", shop::Till().cash, virtual_call(book), larger(1, 2), *smart_pointer());
  printf("%d %d %d %d\n", book.sold, count, numbers[3], local_static());
}
