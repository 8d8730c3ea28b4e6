/* With panic=abort nothing reads these tables, which take half a megabyte. rustc keeps them for the standard library's sake. */
SECTIONS { /DISCARD/ : { *.rcgu.o(.eh_frame .gcc_except_table .gcc_except_table.*) } } INSERT AFTER .text;
