# One archive with the whole runtime, so that a worker needs nothing else at run time.
file(GLOB_RECURSE worker_sources CONFIGURE_DEPENDS *.c)
add_library(twincall_worker STATIC ${worker_sources} $<TARGET_OBJECTS:twincall_rt_objects>)
target_include_directories(twincall_worker PRIVATE ..)
target_link_libraries(twincall_worker PRIVATE twincall_warnings)
target_compile_definitions(twincall_worker PRIVATE "${symbolizer_definition}")
set_target_properties(twincall_worker PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden
  ARCHIVE_OUTPUT_DIRECTORY "${TWINCALL_LIBDIR}")
