# Run by CPack on the staged files. Makes the changes that Debian's policy asks for.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
    return()
endif()
set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)

file(READ ${share}/doc/simbake/LICENSE licence)
string(REGEX MATCH "Copyright \\(c\\) ([^\n]+)\n\n(.*)\n" found "${licence}")
set(holders "${CMAKE_MATCH_1}")
string(REPLACE "\n\n" "\n.\n" terms "${CMAKE_MATCH_2}")
string(REPLACE "\n" "\n " terms "${terms}")
file(WRITE ${share}/doc/simbake/copyright
"Format: https://www.debian.org/doc/packaging-manuals/copyright-format/1.0/
Upstream-Name: simbake
Comment: The binaries include stb_dxt, which is in the public domain.

Files: *
Copyright: ${holders}
License: Expat
 ${terms}
")

file(GLOB pages ${share}/man/man1/*.1)
if(pages)
    execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
    file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
endif()
