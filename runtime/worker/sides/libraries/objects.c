/* Finds the shared objects of the process, their writable memory and their imports. */
#include "internal.h"

#include <gnu/libc-version.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unwind.h>

enum { PAGE = 4096 };

struct tc_objects tc_objects;

static struct tc_range between(uintptr_t start, uintptr_t end) {
  return (struct tc_range){start, end - start};
}

/* The loader has already made these addresses absolute. */
static void read_dynamic_section(struct tc_shared_object *object, const Elf64_Dyn *entry) {
  uintptr_t values[DT_NUM] = {0};
  for (; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag > 0 && entry->d_tag < DT_NUM)
      values[entry->d_tag] = entry->d_un.d_val;
  object->symbols = (const Elf64_Sym *)values[DT_SYMTAB];
  object->names = (const char *)values[DT_STRTAB];
  object->relocations[0] = (struct tc_range){values[DT_RELA], values[DT_RELASZ]};
  object->relocations[1] = (struct tc_range){values[DT_JMPREL], values[DT_PLTRELSZ]};
}

/* NULL past the last. */
static const Elf64_Rela *relocation_at(const struct tc_shared_object *object, size_t index) {
  for (int table = 0; table < 2; table++) {
    size_t count = object->relocations[table].size / sizeof(Elf64_Rela);
    if (index < count)
      return (const Elf64_Rela *)object->relocations[table].start + index;
    index -= count;
  }
  return NULL;
}

static bool is_import(const Elf64_Rela *relocation) {
  return ELF64_R_TYPE(relocation->r_info) == R_X86_64_JUMP_SLOT ||
         ELF64_R_TYPE(relocation->r_info) == R_X86_64_GLOB_DAT;
}

/* Extends `variables` back over the table of imports (the GOT), which lies just before them at the
 * end of the read-only part. */
static void take_in_imports(struct tc_shared_object *object) {
  uintptr_t start = object->variables.start;
  for (size_t i = 0; relocation_at(object, i); i++)
    if (is_import(relocation_at(object, i)))
      start = tc_min(start, object->base + relocation_at(object, i)->r_offset);
  object->variables = between(start, object->variables.start + object->variables.size);
}

static struct tc_shared_object describe(const struct dl_phdr_info *info) {
  struct tc_shared_object object = {.base = info->dlpi_addr};
  uintptr_t lowest = UINTPTR_MAX;
  uintptr_t highest = 0;
  uintptr_t first_writable = UINTPTR_MAX;
  uintptr_t end_of_read_only = 0;
  for (const Elf64_Phdr *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
       segment++) {
    uintptr_t start = info->dlpi_addr + segment->p_vaddr;
    if (segment->p_type == PT_LOAD) {
      lowest = tc_min(lowest, start);
      highest = tc_max(highest, start + segment->p_memsz);
      first_writable = segment->p_flags & PF_W ? tc_min(first_writable, start) : first_writable;
    } else if (segment->p_type == PT_GNU_RELRO) {
      end_of_read_only = start + segment->p_memsz;
    } else if (segment->p_type == PT_TLS && info->dlpi_tls_data) {
      object.thread_locals = (struct tc_range){(uintptr_t)info->dlpi_tls_data, segment->p_memsz};
    } else if (segment->p_type == PT_DYNAMIC) {
      read_dynamic_section(&object, (const Elf64_Dyn *)start);
    }
  }
  object.extent = between(lowest, highest);
  object.variables = between(tc_min(tc_max(first_writable, end_of_read_only), highest), highest);
  return object;
}

static int add_object(struct dl_phdr_info *info, size_t size, void *unused) {
  (void)size, (void)unused;
  struct tc_shared_object object = describe(info);
  if (tc_range_has(object.extent, (uintptr_t)gnu_get_libc_version))
    tc_objects.libc = object.extent;
  if (!tc_objects.program.size) {
    tc_objects.program = object.extent;
  } else if (tc_range_has(object.extent, getauxval(AT_BASE))) {
    tc_objects.loader = object.extent;
  } else if (object.variables.size && !tc_range_has(object.extent, (uintptr_t)_Unwind_Backtrace)) {
    take_in_imports(&object);
    *(struct tc_shared_object *)tc_push(&tc_objects.libraries, sizeof object) = object;
  }
  return 0;
}

void tc_list_objects(void) {
  dl_iterate_phdr(add_object, NULL);
  const struct tc_shared_object *libraries = tc_objects.libraries.items;
  for (size_t i = 0; i < tc_objects.libraries.count; i++) {
    struct tc_range variables = libraries[i].variables;
    if (mprotect((void *)(variables.start / PAGE * PAGE), variables.size + variables.start % PAGE,
                 PROT_READ | PROT_WRITE) != 0)
      tc_die("cannot write to the imports of a library");
  }
}

bool tc_is_library_code(uintptr_t address) {
  const struct tc_shared_object *libraries = tc_objects.libraries.items;
  for (size_t i = 0; i < tc_objects.libraries.count; i++)
    if (tc_range_has(libraries[i].extent, address))
      return true;
  return false;
}

/* A variable may start out as the address of a function, as a hook for malloc does. */
static void rebind(const struct tc_shared_object *object, const Elf64_Rela *relocation,
                   tc_code *(*choose)(const char *name)) {
  uintptr_t slot = object->base + relocation->r_offset;
  const Elf64_Sym *symbol = &object->symbols[ELF64_R_SYM(relocation->r_info)];
  bool is_pointer = ELF64_R_TYPE(relocation->r_info) == R_X86_64_64 && !relocation->r_addend &&
                    symbol->st_shndx == SHN_UNDEF && tc_range_has(object->variables, slot);
  bool is_function = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC ||
                     ELF64_R_TYPE(relocation->r_info) == R_X86_64_JUMP_SLOT;
  tc_code *target = (is_import(relocation) || is_pointer) && is_function
                        ? choose(object->names + symbol->st_name)
                        : NULL;
  if (target)
    *(tc_code **)slot = target;
}

void tc_rebind_imports(tc_code *(*choose)(const char *name)) {
  const struct tc_shared_object *libraries = tc_objects.libraries.items;
  for (const struct tc_shared_object *object = libraries;
       object < libraries + tc_objects.libraries.count; object++)
    for (size_t i = 0; relocation_at(object, i); i++)
      rebind(object, relocation_at(object, i), choose);
}
