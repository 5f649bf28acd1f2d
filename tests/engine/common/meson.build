searches_dep = declare_dependency(
  link_with: static_library('searches', 'searches.c', dependencies: pictures_dep),
  dependencies: pictures_dep)
