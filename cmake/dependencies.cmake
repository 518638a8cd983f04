# Every library that Bracket links. environment.yml has the versions.
find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Torch 2.10 REQUIRED)
find_package(dnnl CONFIG REQUIRED)
find_package(OpenCV REQUIRED COMPONENTS core imgproc imgcodecs)
find_package(Boost 1.83 CONFIG REQUIRED COMPONENTS program_options)
find_package(HighFive 3 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)
find_package(CURL 7.85 REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(hwy 1.1 CONFIG REQUIRED)
find_package(OpenEXR 3.1 CONFIG REQUIRED)

if(OpenCV_VERSION VERSION_LESS 4.10)
    message(FATAL_ERROR "Bracket needs OpenCV 4.10 or later, and found ${OpenCV_VERSION}")
endif()
if(TORCH_CXX_FLAGS MATCHES "_GLIBCXX_USE_CXX11_ABI=0")
    message(FATAL_ERROR "This LibTorch has the old C++ ABI, so it cannot link with OpenCV")
endif()

# pip's LibTorch exports a std::filesystem::remove_all of its own, which crashes. The real one must be found first.
add_link_options(LINKER:--push-state,--no-as-needed,-lstdc++,--pop-state)

# On most systems these have no CMake package, or one that requires their command-line tools.
function(bracket_find_library name header)
    find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
    find_library(${name}_LIBRARY ${name} REQUIRED)
    add_library(external::${name} UNKNOWN IMPORTED)
    set_target_properties(external::${name} PROPERTIES
        IMPORTED_LOCATION "${${name}_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIR}")
endfunction()
bracket_find_library(xxhash xxhash.h)
bracket_find_library(zip zip.h)
bracket_find_library(raw_r libraw/libraw.h)
bracket_find_library(tiff tiffio.h)
