//! With NVIDIA's own driver, WebKitGTK shows a blank window on X11, and may not start on Wayland.

use webkit2gtk_nvidia_quirk::{self as quirk, WorkaroundKind};

/// Does nothing on other graphics, or if the user has set one of these variables.
/// It changes the environment, so it must come before any thread starts.
pub fn work_around() {
    match quirk::needs_workaround() {
        WorkaroundKind::None => {}
        WorkaroundKind::DisableWebkitDmabufRenderer => {
            quirk::set_webkit_disable_dmabuf_renderer(false);
            belay_shell::keep_from_commands("WEBKIT_DISABLE_DMABUF_RENDERER");
        }
        WorkaroundKind::DisableNvExplicitSync => {
            quirk::nv_disable_explicit_sync(false);
            belay_shell::keep_from_commands("__NV_DISABLE_EXPLICIT_SYNC");
        }
    }
}
