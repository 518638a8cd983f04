# Writes version.cpp, with VERSION and the commit of SOURCE_DIR.
execute_process(COMMAND git "--git-dir=${SOURCE_DIR}/.git" "--work-tree=${SOURCE_DIR}" describe --always --dirty --abbrev=40 --exclude=*
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit)
    set(commit unknown)
endif()
file(WRITE version.cpp "#include \"tools/version.hpp\"
const char* const bracket::version = \"${VERSION}\";
const char* const bracket::commit = \"${commit}\";\n")
