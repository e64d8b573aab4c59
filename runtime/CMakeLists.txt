enable_language(ASM)

# Some compilers fortify by default, but a model calls exactly the function that the program called.
set(old_glibc "${CMAKE_CURRENT_SOURCE_DIR}/support/old_glibc")
add_library(twincall_any_glibc INTERFACE)
target_compile_options(twincall_any_glibc INTERFACE -Wp,-U_FORTIFY_SOURCE
  "-include${old_glibc}/stand_ins.h" "-idirafter${old_glibc}")
link_libraries(twincall_any_glibc)

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c *.S)
list(FILTER runtime_sources EXCLUDE REGEX "^worker/")
add_library(twincall_rt_objects OBJECT ${runtime_sources})
target_include_directories(twincall_rt_objects PUBLIC .)
target_link_libraries(twincall_rt_objects PRIVATE twincall_warnings)
set(symbolizer_definition TWINCALL_SYMBOLIZER="${TWINCALL_LLVM_BINDIR}/llvm-symbolizer")
target_compile_definitions(twincall_rt_objects PRIVATE "${symbolizer_definition}")
set_target_properties(twincall_rt_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden)
target_compile_options(twincall_rt_objects PRIVATE -fno-plt)
add_subdirectory(worker)

# Shared, so that the program and all its libraries use one registry. It is never unloaded, since it
# holds signal and exit handlers, and it binds at once, since it runs on small and foreign stacks.
add_library(twincall_rt SHARED)
target_link_libraries(twincall_rt PRIVATE twincall_rt_objects m dl pthread)
target_link_options(twincall_rt PRIVATE LINKER:-z,nodelete LINKER:-z,now LINKER:-z,defs)
set_target_properties(twincall_rt PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${TWINCALL_LIBDIR}")
