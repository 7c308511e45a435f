# Cross-builds sbxc.exe with mingw-w64 and LLD. tests/windows/build shows how it is used.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
# Debian's other flavour, -win32, has no std::thread.
find_program(CMAKE_CXX_COMPILER NAMES x86_64-w64-mingw32-g++-posix x86_64-w64-mingw32-g++ REQUIRED)
# A unity build has more sections than an ordinary object file can hold.
set(CMAKE_CXX_FLAGS_INIT -Wa,-mbig-obj)

# GNU ar and ld take minutes over that many sections, and LLVM's linker less than a second.
# Debian's compiler passes over -fuse-ld, so a spec file names the linker.
set(CMAKE_EXE_LINKER_FLAGS_INIT "\"-specs=${CMAKE_CURRENT_LIST_DIR}/lld.specs\" -fno-use-linker-plugin")
set(CMAKE_CXX_CREATE_STATIC_LIBRARY "lld-link /lib /out:<TARGET> <OBJECTS>")

# Libraries come only from CMAKE_FIND_ROOT_PATH: the host's headers must never be seen.
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
