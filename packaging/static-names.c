/* For the static program. Its C library would load the modules that a host's nsswitch.conf names, which were made for
   another version of it and can crash it. These sources are built in. */
#include <nss.h>

__attribute__((constructor)) static void use_built_in_sources(void) {
    __nss_configure_lookup("hosts", "files dns");
    __nss_configure_lookup("passwd", "files");
    __nss_configure_lookup("group", "files");
}
