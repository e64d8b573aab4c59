# What `cmake --install` puts where. The layout is fixed, because every part finds the others from
# its own place: that is what lets an installation be moved.
include(CMakePackageConfigHelpers)
set(sources "${CMAKE_CURRENT_LIST_DIR}")

install(TARGETS twincall DESTINATION bin)
install(TARGETS twincall_pass twincall_guard twincall_rt twincall_worker DESTINATION lib/twincall)
install(FILES runtime/include/twincall.h runtime/include/twincall_templates.h DESTINATION include)

# These are in the build tree too, so that it can serve as a prefix.
set(package "${PROJECT_BINARY_DIR}/lib/cmake/twincall")
foreach(part IN ITEMS config gates targets)
  configure_file("${sources}/package/twincall-${part}.cmake" "${package}/twincall-${part}.cmake"
                 COPYONLY)
endforeach()
write_basic_package_version_file("${package}/twincall-config-version.cmake"
                                 COMPATIBILITY AnyNewerVersion)
configure_file("${sources}/package/twincall.pc.in" lib/pkgconfig/twincall.pc @ONLY)
install(DIRECTORY "${package}" DESTINATION lib/cmake)
install(FILES "${PROJECT_BINARY_DIR}/lib/pkgconfig/twincall.pc" DESTINATION lib/pkgconfig)

string(TIMESTAMP today %Y-%m-%d UTC)
add_custom_command(OUTPUT twincall.1
  COMMAND "${CMAKE_COMMAND}" -E env LC_ALL=C.UTF-8 TWINCALL=$<TARGET_FILE:twincall>
          awk -v version=${PROJECT_VERSION} -v date=${today} -v output=twincall.1
          -f "${sources}/man-page.awk" "${PROJECT_SOURCE_DIR}/docs/twincall.1.in"
  DEPENDS twincall "${sources}/man-page.awk" docs/twincall.1.in VERBATIM)
add_custom_target(twincall_man_page ALL DEPENDS twincall.1)
install(FILES "${PROJECT_BINARY_DIR}/twincall.1" DESTINATION share/man/man1)

install(FILES "${sources}/completion/twincall.bash" RENAME twincall
        DESTINATION share/bash-completion/completions)
install(FILES "${sources}/completion/twincall.zsh" RENAME _twincall
        DESTINATION share/zsh/site-functions)

install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/twincall)
install(DIRECTORY docs DESTINATION share/doc/twincall FILES_MATCHING PATTERN *.md)
install(DIRECTORY examples DESTINATION share/doc/twincall USE_SOURCE_PERMISSIONS
        PATTERN .twincall EXCLUDE PATTERN build EXCLUDE)
