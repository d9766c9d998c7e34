//! Work that only saves the program's thread time.

/// Does `work` on another core if there is one. Nothing may depend on it.
pub(crate) fn in_parallel(work: impl FnOnce() + Send + 'static) {
    if thermos_vm::has_another_core() {
        let _ = std::thread::Builder::new().name("check".into()).stack_size(128 << 10).spawn(work);
    }
}
