# The package of a CUDA build of LibTorch demands nvcc and CUDA's headers. Bracket compiles nothing for the card, so it
# names that build's libraries itself.
find_path(TORCH_PACKAGE_DIR TorchConfig.cmake HINTS "${Torch_DIR}" PATH_SUFFIXES Torch share/cmake/Torch)
get_filename_component(TORCH_INSTALL_PREFIX "${TORCH_PACKAGE_DIR}/../../.." ABSOLUTE)
if(NOT TORCH_PACKAGE_DIR OR NOT EXISTS "${TORCH_INSTALL_PREFIX}/lib/libtorch_cuda.so")
    find_package(Torch 2.10 REQUIRED)
    return()
endif()

include("${TORCH_PACKAGE_DIR}/TorchConfigVersion.cmake")
if(PACKAGE_VERSION VERSION_LESS 2.10)
    message(FATAL_ERROR "Bracket needs LibTorch 2.10 or later, and found ${PACKAGE_VERSION}")
endif()
foreach(library IN ITEMS c10 torch_cpu)
    add_library(${library} SHARED IMPORTED)
    set_target_properties(${library} PROPERTIES IMPORTED_LOCATION "${TORCH_INSTALL_PREFIX}/lib/lib${library}.so")
endforeach()
set(TORCH_INCLUDE_DIRS "${TORCH_INSTALL_PREFIX}/include" "${TORCH_INSTALL_PREFIX}/include/torch/csrc/api/include")
add_library(torch INTERFACE IMPORTED)
target_include_directories(torch INTERFACE ${TORCH_INCLUDE_DIRS})
# Nothing calls libtorch_cuda by name: it registers itself when it is loaded.
target_link_libraries(torch INTERFACE torch_cpu c10
    "-Wl,--push-state,--no-as-needed,\"${TORCH_INSTALL_PREFIX}/lib/libtorch_cuda.so\",--pop-state")
