//! How WebKitGTK paints on a machine that has no graphics card.

use std::path::Path;

const SWITCH: &str = "WEBKIT_DISABLE_DMABUF_RENDERER";

/// WebKit would paint through an OpenGL that Mesa emulates, which takes more time and memory than painting directly.
/// It changes the environment, so it must come before any thread starts. WebKit's setting for this won't do: it can
/// be reached only once the page exists, and then the wheel scrolls nothing.
pub fn skip_emulated_gpu() {
    // Without OpenGL, WebDriver's screenshot of a page at rest never returns.
    let is_driven = std::env::var_os("TAURI_WEBVIEW_AUTOMATION").is_some();
    if is_driven || has_gpu(Path::new("/dev")) || std::env::var_os(SWITCH).is_some() {
        return;
    }
    webkit2gtk_nvidia_quirk::set_webkit_disable_dmabuf_renderer(false);
    belay_shell::keep_from_commands(SWITCH);
}

/// The kernel's own drivers, NVIDIA's, WSL's and Arm's each have their own device.
fn has_gpu(devices: &Path) -> bool {
    ["dri", "nvidiactl", "dxg", "mali0"].iter().any(|name| devices.join(name).exists())
}

#[cfg(test)]
mod tests {
    use super::has_gpu;

    #[test]
    fn only_a_graphics_device_counts_as_a_gpu() {
        for (device, expected) in [("dri", true), ("nvidiactl", true), ("dxg", true), ("fb0", false)] {
            let devices = tempfile::tempdir().unwrap();
            std::fs::write(devices.path().join(device), "").unwrap();
            assert_eq!(has_gpu(devices.path()), expected, "{device}");
        }
    }
}
