if(MSVC)
  add_compile_options(/W4 /utf-8 /permissive- $<$<BOOL:${SBXC_WARNINGS_AS_ERRORS}>:/WX>)
  return()
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -ffunction-sections -fdata-sections
                    $<$<BOOL:${SBXC_WARNINGS_AS_ERRORS}>:-Werror>)
# GCC 12 raises false alarms about std::string's operator+ (GCC bug 105329) and empty optionals (80635),
# and takes a unity build's sources for headers.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized;-Wno-subobject-linkage>")
# Clang reports that libstdc++ 12's stable_sort uses what libstdc++ 12 deprecates.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-Wl,--gc-sections)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

if(NOT WIN32)
  add_compile_options(-fstack-protector-strong)
  add_link_options(-Wl,-z,relro,-z,now)
endif()
if(SBXC_SANITIZE)
  add_compile_options(-fsanitize=${SBXC_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SBXC_SANITIZE})
elseif(SBXC_STATIC_DEPENDENCIES)
  add_link_options($<IF:$<BOOL:${WIN32}>,-static,-static-libstdc++> -static-libgcc)
endif()
