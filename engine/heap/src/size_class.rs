//! The sizes in which small cells come.

pub(crate) const GRANULE: usize = 16;

/// Steps of one granule, then four steps to each doubling, then what divides a block well.
pub(crate) const SIZES: [u16; SizeClass::COUNT] = [
    16, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256, 320, 384, 448, 512, 640, 768, 896, 1024,
    1360, 1632, 2048, 2720, 3264, 4096, 5456, 8192,
];
const LARGEST: usize = SIZES[SizeClass::COUNT - 1] as usize;
const LARGEST_STEPPED: usize = 256;

const CLASS_BY_GRANULES: [u8; LARGEST / GRANULE + 1] = {
    let mut table = [0; LARGEST / GRANULE + 1];
    let (mut granules, mut class) = (0, 0);
    while granules < table.len() {
        if granules * GRANULE > SIZES[class] as usize {
            class += 1;
        }
        table[granules] = class as u8;
        granules += 1;
    }
    table
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SizeClass(u8);

impl SizeClass {
    pub const COUNT: usize = 32;

    /// `None` for a size that gets blocks of its own.
    #[inline(always)]
    pub const fn of(size: usize) -> Option<SizeClass> {
        if size.wrapping_sub(1) < LARGEST_STEPPED {
            Some(SizeClass(((size - 1) / GRANULE) as u8))
        } else if size <= LARGEST {
            Some(SizeClass(CLASS_BY_GRANULES[size.div_ceil(GRANULE)]))
        } else {
            None
        }
    }

    /// What an allocation of `size` really gets, at least.
    #[inline(always)]
    pub const fn round_up(size: usize) -> usize {
        match Self::of(size) {
            Some(class) => class.size(),
            None => size,
        }
    }

    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize % Self::COUNT
    }

    #[inline(always)]
    pub const fn size(self) -> usize {
        SIZES[self.index()] as usize
    }
}
