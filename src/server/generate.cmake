# The viewer's page, bundled from web/ and embedded as sx_page_files.
find_program(ESBUILD esbuild REQUIRED)
set(web ${PROJECT_SOURCE_DIR}/web/src)
set(bundle ${PROJECT_BINARY_DIR}/web/main.js ${PROJECT_BINARY_DIR}/web/style.css)
file(GLOB web_sources CONFIGURE_DEPENDS ${web}/*.ts ${web}/*.css)
add_custom_command(OUTPUT ${bundle} DEPENDS ${web_sources} COMMENT "Bundling the page" VERBATIM
	COMMAND ${ESBUILD} ${web}/main.ts ${web}/style.css --bundle --minify --format=esm
		--target=es2022 --log-level=warning --outdir=${PROJECT_BINARY_DIR}/web)
sextant_embed(sx_page_files ${web}/index.html ${web}/icon.svg ${bundle})
