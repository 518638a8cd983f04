# Writes OUTPUT, which defines bracket::code_version::NAME as the hash of SOURCES.
foreach(source IN LISTS SOURCES)
    file(SHA256 "${source}" hash)
    string(SHA256 version "${version}${hash}")
endforeach()
file(WRITE "${OUTPUT}" "#include \"core/store/code_version.hpp\"
const char* const bracket::code_version::${NAME} = \"${version}\";\n")
