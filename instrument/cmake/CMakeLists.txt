# For FetchContent, with SOURCE_SUBDIR instrument/cmake. It builds nothing.
include("${CMAKE_CURRENT_LIST_DIR}/ijonConfig.cmake")
