//! Compares the scopes and bytecode of each source in `golden/` with the `.txt` beside it.
//! `THERMOS_BLESS=1` rewrites those.

mod support;

use std::path::Path;

use thermos_frontend::Goal;

#[test]
fn listings_match() {
    let mut count = 0;
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden")).unwrap() {
        let path = entry.unwrap().path();
        let goal = match path.extension().unwrap().to_str() {
            Some("js") => Goal::Script,
            Some("cjs") => Goal::CommonJs,
            Some("mjs") => Goal::Module,
            _ => continue,
        };
        let listing = support::listing(&std::fs::read_to_string(&path).unwrap(), &goal).unwrap();
        if std::env::var_os("THERMOS_BLESS").is_some() {
            std::fs::write(path.with_extension("txt"), &listing).unwrap();
        }
        assert_eq!(listing, std::fs::read_to_string(path.with_extension("txt")).unwrap(), "{}", path.display());
        count += 1;
    }
    assert!(count > 0);
}
