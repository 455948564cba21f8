# Cross-compiles for 64-bit Arm with the toolchain that `make test-aarch64` takes from conda-forge,
# and runs the results under qemu.

cmake_path(SET tools NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build/aarch64-toolchain)
set(sysroot ${tools}/aarch64-conda-linux-gnu/sysroot)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER ${tools}/bin/aarch64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${tools}/bin/aarch64-conda-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${sysroot})
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc")

set(CMAKE_FIND_ROOT_PATH ${sysroot})
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
# Header-only libraries come from the host's /usr/include. The compiler searches there last of all,
# and CMake adds no flag for a folder that it searches already, so the target's libc comes first.
set(CMAKE_CXX_FLAGS_INIT "-idirafter /usr/include")
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE BOTH)
