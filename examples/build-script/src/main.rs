//! Prints a slug for each argument, with JavaScript that was compiled when this program was.

const IMAGE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/slug.thc"));

fn main() -> Result<(), thermos::Error> {
    // SAFETY: our own build script made the image.
    let mut runtime = unsafe { thermos::Runtime::builder().load_image_bytes(IMAGE, ".") }?;
    for title in std::env::args().skip(1) {
        println!("{}", runtime.call::<String>("slug", (title,))?);
    }
    println!("The load was {}.", runtime.report().load.name());
    Ok(())
}
