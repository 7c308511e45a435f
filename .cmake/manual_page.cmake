# Turns SOURCE into the manual page PAGE. man/CMakeLists.txt runs it.
string(REGEX MATCH "^(.*)\\.(.)$" name ${PAGE})
string(TOUPPER ${CMAKE_MATCH_1} title)
# Smart punctuation would turn the dashes of a flag into one.
execute_process(COMMAND ${LOWDOWN} -s -Tman --out-no-smarty --parse-no-super -M title=${title}
                        -M section=${CMAKE_MATCH_2} -M "source=sbxc ${VERSION}" ${SOURCE}
                OUTPUT_VARIABLE roff COMMAND_ERROR_IS_FATAL ANY)

# The last column of a table gets the spare width, and a cell is not justified. No flag is hyphenated.
string(REGEX REPLACE "tab\\(\\|\\) expand allbox;\n([^\n]*)\n([^\n]*)\\.\n" "tab(|) allbox;\n\\1x\n\\2x.\n" roff "${roff}")
string(REPLACE "T{\n" "T{\n.na\n" roff "${roff}")
string(REPLACE "\n.TE\n" "\n.TE\n.sp\n" roff "${roff}")
string(REGEX REPLACE "(\n\\.TH [^\n]*\n)" "\\1.nr HY 0\n.nh\n" roff "${roff}")
# The first line tells man to run tbl.
file(WRITE ${PAGE} "'\\\" t\n${roff}")
