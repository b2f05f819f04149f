/* Starts the object file's code on a page. Address randomisation leaves only the offset within a page fixed,
   so the code then lies as it would whatever is linked in front of it. */
#if !defined(ASSAY_STABLE_LAYOUT_H) && !defined(__ASSEMBLER__)
#define ASSAY_STABLE_LAYOUT_H
__asm__(".pushsection .text\n.balign 4096\nnop\n.popsection");
#endif
