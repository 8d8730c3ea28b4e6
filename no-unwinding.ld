/* With panic=abort nothing reads these tables, which take half a megabyte. rustc keeps them for the standard library's sake. */
SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT AFTER .text;
