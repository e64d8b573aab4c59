# Turns page.css into the bytes that html.c includes.
set(style_sheet "${CMAKE_CURRENT_LIST_DIR}/page.css")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${style_sheet}")
file(READ "${style_sheet}" style_bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," style_bytes "${style_bytes}")
file(CONFIGURE OUTPUT page_style.inc CONTENT "${style_bytes}\n")
