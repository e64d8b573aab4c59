# Defines the targets of docs/install.md for an installation at `prefix`. `locator` is the argument
# with which another configuration of the same project finds the same twincall.
function(_twincall_import prefix header_folder locator)
  if(TARGET twincall::twincall)
    return()
  endif()
  set(parts "${prefix}/lib/twincall")

  add_executable(twincall::twincall IMPORTED GLOBAL)
  set_target_properties(twincall::twincall PROPERTIES
    IMPORTED_LOCATION "${prefix}/bin/twincall" TWINCALL_LOCATOR "${locator}")

  add_library(twincall::marks INTERFACE IMPORTED GLOBAL)
  target_include_directories(twincall::marks INTERFACE "${header_folder}")

  # The flags of `twincall config`, which driver/commands/config.c explains.
  add_library(twincall::shadow INTERFACE IMPORTED GLOBAL)
  target_link_libraries(twincall::shadow INTERFACE twincall::marks)
  target_compile_definitions(twincall::shadow INTERFACE TWINCALL_ENABLED)
  target_compile_options(twincall::shadow INTERFACE
    "-fplugin=${parts}/twincall-guard.so" "-fpass-plugin=${parts}/twincall-pass.so"
    -g -Wno-error=backend-plugin)
  target_link_options(twincall::shadow INTERFACE "-L${parts}" "-Wl,-rpath,${parts}"
    -Wl,--push-state,--no-as-needed,-ltwincall_rt,-lm,--pop-state)
endfunction()
