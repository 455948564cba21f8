# What `cmake --install` gives: headers, both libraries, a CMake package and a pkg-config file.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(DIRECTORY include/swath TYPE INCLUDE)
install(TARGETS swath swath_static EXPORT swath INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/swath)
install(EXPORT swath NAMESPACE swath:: FILE swathTargets.cmake DESTINATION ${package_folder})
configure_file(cmake/swathConfig.cmake.in swathConfig.cmake @ONLY)
write_basic_package_version_file(swathConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/swathConfig.cmake ${PROJECT_BINARY_DIR}/swathConfigVersion.cmake
        DESTINATION ${package_folder})

# Relative paths keep the file true under `--prefix`, and when the tree is moved.
file(RELATIVE_PATH headers_from_libraries
     ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(SWATH_WITH_ONEDNN)
  set(provider_libraries "-ldnnl -fopenmp")
endif()
configure_file(cmake/swath.pc.in swath.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/swath.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
