# Shortens the build of the demo. Most of a file's compile time goes to the standard headers, and the
# command's own code needs little optimization, since the library does the work.
set(standard_headers
    algorithm array chrono cmath filesystem format functional map mdspan memory memory_resource
    mutex numeric optional ranges span string thread unordered_map variant vector)
list(TRANSFORM standard_headers REPLACE ".+" "<\\0>")

target_precompile_headers(gridreach PRIVATE ${standard_headers})
foreach(target gridreach_formats gridreach_command gridreach_geo gridreach_image)
  target_precompile_headers(${target} PRIVATE ${standard_headers})
  target_compile_options(${target} PRIVATE -Og)
endforeach()
target_precompile_headers(gridreach_command PRIVATE <nlohmann/json.hpp>)
