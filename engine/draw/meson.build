engine_sources += files('annotator.c', 'font-stroke.c', 'lettering.c',
  'privacy.c', 'rulers.c', 'trails.c')
engine_sources += files('follower.c', 'leads.c')

pango_dep = dependency('pangocairo', version: '>= 1.50', required: get_option('pango'))
# Some systems have the pkg-config file without the headers.
with_pango = pango_dep.found() and cc.check_header('pango/pangocairo.h',
  dependencies: pango_dep, required: get_option('pango'))
config.set('HAVE_PANGO', with_pango)
if with_pango
  engine_sources += files('font-pango.c')
  engine_deps += pango_dep
endif
