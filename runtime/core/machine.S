/* The functions of machine.h, and the entry points that keep their caller's registers. */

.macro function name, visibility=hidden
  .globl \name
  .ifc \visibility,hidden
  .hidden \name
  .endif
  .type \name, @function
  .p2align 4
\name:
  .cfi_startproc
.endm

.macro end name
  .cfi_endproc
  .size \name, . - \name
.endm

  .text

/* The frame pointer lets an unwinder find its way back to the first stack. */
function tc_stack_call
  .cfi_personality 0x1b, tc_personality
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  push %rbx
  push %r12
  push %r13
  push %r14
  push %r15
  .cfi_offset %rbx, -24
  .cfi_offset %r12, -32
  .cfi_offset %r13, -40
  .cfi_offset %r14, -48
  .cfi_offset %r15, -56
  mov %rbp, (%r8)
  mov %rcx, %rsp
  call *%rdx
.Lcome_back:
  lea -40(%rbp), %rsp
  pop %r15
  pop %r14
  pop %r13
  pop %r12
  pop %rbx
  pop %rbp
  .cfi_def_cfa %rsp, 8
  ret
end tc_stack_call

function tc_live_call
  .cfi_personality 0x1b, tc_personality
  push %rax
  .cfi_def_cfa_offset 16
  call *%rdx
  pop %rax
  .cfi_def_cfa_offset 8
  ret
end tc_live_call

function tc_stack_escape
  mov %rdi, %rbp
  jmp .Lcome_back
end tc_stack_escape

function tc_probe
  movb (%rdi), %al
  mov $1, %eax
  ret
end tc_probe

function tc_probe_failed
  xor %eax, %eax
  ret
end tc_probe_failed

function tc_unscramble
  mov %rdi, %rax
  ror $17, %rax
  xor %fs:0x30, %rax
  ret
end tc_unscramble

.macro keeping_registers name, body
function \name, default
  sub $72, %rsp
  .cfi_def_cfa_offset 80
  mov %rax, 0(%rsp)
  mov %rcx, 8(%rsp)
  mov %rdx, 16(%rsp)
  mov %rsi, 24(%rsp)
  mov %rdi, 32(%rsp)
  mov %r8, 40(%rsp)
  mov %r9, 48(%rsp)
  mov %r10, 56(%rsp)
  call \body
  mov 0(%rsp), %rax
  mov 8(%rsp), %rcx
  mov 16(%rsp), %rdx
  mov 24(%rsp), %rsi
  mov 32(%rsp), %rdi
  mov 40(%rsp), %r8
  mov 48(%rsp), %r9
  mov 56(%rsp), %r10
  add $72, %rsp
  .cfi_def_cfa_offset 8
  ret
end \name
.endm

keeping_registers __twincall_store, tc_store
keeping_registers __twincall_tick, tc_tick

  .section .note.GNU-stack, "", @progbits
