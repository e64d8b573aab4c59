# `cpack` in the build tree makes a Debian package.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The twincall authors <twincall@example.com>"
    CACHE STRING "The maintainer of the Debian package")
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/debian-layout.cmake")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "twincall compiles the old and the new revision into one process, runs both
from the same state, and compares their results, the memory that they leave
and their output.")

# dpkg-shlibdeps adds the shared libraries. These are the programs that twincall starts, the
# sanitizers' and libFuzzer's archives, and llvm-symbolizer.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(n ${TWINCALL_LLVM_MAJOR})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${n}, libclang-rt-${n}-dev, llvm-${n}, git, zip")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "lld-${n}")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, cmake, pkgconf")

include(CPack)
